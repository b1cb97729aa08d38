//! A thread with a runtime of its own, so that callers need none and may be inside another.

use std::io;
use std::sync::mpsc;
use std::thread::{self, JoinHandle};

use tokio::sync::oneshot;

/// Dropping it asks its work to end, and waits for that.
#[derive(Debug)]
pub(crate) struct Worker {
    stop: Option<oneshot::Sender<()>>,
    thread: Option<JoinHandle<()>>,
}

/// Completes when the worker is dropped.
pub(crate) type Stop = oneshot::Receiver<()>;

impl Worker {
    /// Runs `start` on a new thread, and returns its value. The thread goes on with the future that comes with it.
    pub(crate) fn spawn<T, E, Work>(
        name: &str,
        start: impl AsyncFnOnce(Stop) -> Result<(T, Work), E> + Send + 'static,
    ) -> Result<(Self, T), E>
    where
        T: Send + 'static,
        E: From<io::Error> + Send + 'static,
        Work: Future<Output = ()>,
    {
        let (stop, stopped) = oneshot::channel();
        let (report, started) = mpsc::channel();
        let thread = thread::Builder::new().name(name.into()).spawn(move || {
            let runtime = match tokio::runtime::Builder::new_current_thread().enable_all().build() {
                Ok(runtime) => runtime,
                Err(cause) => return drop(report.send(Err(cause.into()))),
            };
            match runtime.block_on(start(stopped)) {
                Ok((value, work)) => {
                    let _ = report.send(Ok(value));
                    runtime.block_on(work);
                }
                Err(cause) => drop(report.send(Err(cause))),
            }
            runtime.shutdown_background();
        })?;
        let value = started.recv().map_err(|_| io::Error::other("the network's thread panicked"))??;
        Ok((Self { stop: Some(stop), thread: Some(thread) }, value))
    }

    pub(crate) fn is_running(&self) -> bool {
        self.thread.as_ref().is_some_and(|thread| !thread.is_finished())
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        self.stop = None;
        if let Some(thread) = self.thread.take() {
            let _ = thread.join();
        }
    }
}

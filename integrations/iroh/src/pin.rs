//! Trust in one certificate, named by its hash, in place of certificate authorities.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use iroh_relay::tls::{CaTlsConfig, default_provider};
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::crypto::{WebPkiSupportedAlgorithms, verify_tls12_signature, verify_tls13_signature};
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::{CertificateError, DigitallySignedStruct, Error, SignatureScheme};

/// The first 128 bits of a certificate's BLAKE3 hash.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Pin(pub(crate) [u8; 16]);

impl Pin {
    pub(crate) fn of(certificate: &[u8]) -> Self {
        let mut pin = [0; 16];
        blake3::Hasher::new().update(certificate).finalize_xof().fill(&mut pin);
        Self(pin)
    }
}

/// Accepts a server that proves it holds the pinned certificate's key, whatever its name and the date.
#[derive(Debug)]
pub(crate) struct PinVerifier {
    pin: Pin,
    algorithms: WebPkiSupportedAlgorithms,
    saw_another: AtomicBool,
    is_revoked: AtomicBool,
}

impl PinVerifier {
    pub(crate) fn new(pin: Pin) -> Arc<Self> {
        let algorithms = default_provider().signature_verification_algorithms;
        Arc::new(Self { pin, algorithms, saw_another: false.into(), is_revoked: false.into() })
    }

    pub(crate) fn config(self: &Arc<Self>) -> CaTlsConfig {
        let verifier = self.clone();
        CaTlsConfig::custom_server_cert_verifier(Arc::new(move |_| Ok(verifier.clone())))
    }

    /// Whether a server has shown some other certificate.
    pub(crate) fn saw_another(&self) -> bool {
        self.saw_another.load(Ordering::Relaxed)
    }

    /// Refuses even the pinned certificate from now on.
    pub(crate) fn revoke(&self) {
        self.is_revoked.store(true, Ordering::Relaxed);
    }
}

impl ServerCertVerifier for PinVerifier {
    fn verify_server_cert(
        &self,
        certificate: &CertificateDer<'_>,
        _: &[CertificateDer<'_>],
        _: &ServerName<'_>,
        _: &[u8],
        _: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        if Pin::of(certificate) != self.pin {
            self.saw_another.store(true, Ordering::Relaxed);
            return Err(CertificateError::UnknownIssuer.into());
        }
        if self.is_revoked.load(Ordering::Relaxed) {
            return Err(CertificateError::Revoked.into());
        }
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        verify_tls12_signature(message, certificate, signature, &self.algorithms)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        verify_tls13_signature(message, certificate, signature, &self.algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}

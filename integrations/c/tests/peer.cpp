// Hosts a match of 900 ticks on its own UDP socket. It prints its address, "playing" at tick 120, and at last its players and hash.
#include <chrono>
#include <iostream>
#include <thread>
#include <tickwire.hpp>

using namespace tickwire;
using Clock = std::chrono::steady_clock;

int main() try {
    Options options;
    options.players = {0};
    options.udp = "127.0.0.1:0";
    options.wait_for = 3;
    Session session = Session::host(Level::embedded("foundry"), options);
    session.stop_at(900);
    std::cout << session.udp_address() << std::endl;
    bool has_said = false;
    for (auto last = Clock::now();; std::this_thread::sleep_for(std::chrono::milliseconds(8))) {
        auto now = Clock::now();
        const Frame &frame = session.advance(std::chrono::duration<double>(now - std::exchange(last, now)).count());
        if (frame.tick >= 120 && !std::exchange(has_said, true)) {
            std::cout << "playing" << std::endl;
        }
        if (frame.stage == Stage::Finished) {
            std::cout << frame.players.size() << " players\n" << session.hash() << '\n';
            return 0;
        }
        Controls controls;
        controls.move_x = frame.tick % 80 < 40 ? 1 : -1;
        session.set_controls(0, controls);
    }
} catch (const std::exception &error) {
    std::cerr << error.what() << '\n';
    return 1;
}

// Each misuse throws.
#include <tickwire.hpp>

#include "expect.h"

using namespace tickwire;

template <class Call> static bool throws(ErrorKind kind, Call call) {
    try {
        call();
    } catch (const Error &error) {
        return error.kind() == kind;
    }
    return false;
}

int main() try {
    Level barrow = Level::embedded("barrow");
    Session session = Session::alone(barrow);
    uint32_t urn = session.find("urn");
    EXPECT(!session.menu_of(0) && !session.dialogue_of(0));
    const std::string naming = "include = 'b.toml'";
    EXPECT((Level::dependencies({"a.toml", {naming.begin(), naming.end()}}) == std::vector<std::string>{"b.toml"}));
    EXPECT(throws(ErrorKind::BadArgument, [&] { session.choose(0, 3); }));
    EXPECT(throws(ErrorKind::BadArgument, [&] { session.interact(0, "\xff", urn); }));
    EXPECT(throws(ErrorKind::BadArgument, [&] { session.interact(0, std::string("use\0d", 5), urn); }));
    EXPECT(throws(ErrorKind::BadArgument, [&] { session.interact(0, nullptr, urn); }));
    session.change_level(Level::embedded("foundry"), 0);
    for (int number = 0; number < 5; number++) {
        session.advance(0.1);
    }
    EXPECT(throws(ErrorKind::StaleId, [&] { session.interact(0, "use", urn); }));
    Session other = Session::alone(barrow);
    uint32_t replaced = other.handle();
    other = std::move(session);
    EXPECT(other.current_level().name() == "The Foundry" && tw_session_dispose(replaced) == TW_ERROR_DISPOSED);
    other.dispose();
    EXPECT(throws(ErrorKind::Disposed, [&] { other.advance(0.1); }));
} catch (const std::exception &) {
    EXPECT(false);
}

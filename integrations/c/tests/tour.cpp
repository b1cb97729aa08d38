// The tour that integrations/api/examples/tour.rs plays. It reads the barrow from the folder that it is run in.
#include <fstream>
#include <iostream>
#include <iterator>
#include <tickwire.hpp>

using namespace tickwire;

static const uint64_t PLAYER = 1ULL << 60;

static LevelFile read_file(const std::string &path) {
    std::ifstream file(path, std::ios::binary);
    return {path, {std::istreambuf_iterator<char>(file), {}}};
}

static double sum_of(const Frame &frame) {
    double sum = 0;
    for (const Thing &it : frame.appeared) {
        sum += static_cast<double>(it.kind.size() + it.name.size()) + it.size.z;
    }
    for (const Look &it : frame.looks) {
        sum += it.health + (it.is_enabled ? 1 : 0);
    }
    for (const ThingPose &it : frame.poses) {
        sum += static_cast<double>(it.room) + it.position.y + it.facing_degrees;
    }
    for (const WorldEvent &it : frame.events) {
        sum += static_cast<double>(it.tick);
        for (const Field &field : it.fields) {
            sum += field.number;
        }
    }
    const Player &own = frame.players.at(0);
    return sum + static_cast<double>(own.prompt.size()) + (own.has_menu && own.id == PLAYER ? 1 : 0);
}

int main() try {
    Options options;
    options.players = {PLAYER};
    options.seed = 7;
    Session session = Session::alone(Level::load({read_file("barrow.toml"), read_file("barrow.lua")}), options);
    double sum = 0;
    std::string ware;
    for (int number = 0; number < 900; number++) {
        Controls controls;
        controls.move_x = number < 50 ? 0.75F : (number >= 100 && number < 130) || number >= 300 ? 1 : 0;
        controls.move_y = number < 50 ? 0.5F : number >= 250 && number < 283 ? -1 : 0;
        controls.interact = number % 50 == 49 && number > 400;
        session.set_controls(PLAYER, controls);
        if (number == 60) {
            session.interact(PLAYER, "use", session.find("pedlar"));
        } else if (number == 70) {
            ware = session.menu_of(PLAYER).value_or(Menu{}).entries.at(0).prompt.label;
        } else if (number == 71 || number == 72) {
            session.choose(PLAYER, 0);
        } else if (number == 80) {
            session.perform(PLAYER, Command::Close);
        } else if (number == 140) {
            session.craft(PLAYER, "sword", 1);
        } else if (number == 240) {
            session.perform_text(PLAYER, "equip sword");
        }
        sum += sum_of(session.advance(1.0 / 60));
    }
    std::cout << session.hash() << ' ' << static_cast<long>(sum) << ' ' << ware << ", "
              << session.equipment(PLAYER).at(0).name << ", " << session.objectives().at(0).text << '\n';
} catch (const std::exception &error) {
    std::cerr << error.what() << '\n';
    return 1;
}

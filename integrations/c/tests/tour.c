/* The tour that integrations/api/examples/tour.rs plays. It reads the barrow from the folder that it is run in. */
#include "expect.h"

static const uint64_t PLAYER = 1ULL << 60;

static tw_level_file read_file(const char *path, uint8_t *room, size_t size) {
    FILE *file = fopen(path, "rb");
    EXPECT(file != NULL);
    tw_level_file read = {path, {room, fread(room, 1, size, file)}};
    EXPECT(fclose(file) == 0);
    return read;
}

static double sum_of(const tw_frame *frame) {
    double sum = 0;
    for (size_t at = 0; at < frame->appeared.count; at++) {
        const tw_thing *it = &frame->appeared.items[at];
        sum += (double)(strlen(it->kind) + strlen(it->name)) + it->size.z;
    }
    for (size_t at = 0; at < frame->looks.count; at++) {
        sum += frame->looks.items[at].health + frame->looks.items[at].is_enabled;
    }
    for (size_t at = 0; at < frame->poses.count; at++) {
        const tw_thing_pose *it = &frame->poses.items[at];
        sum += (double)it->room + it->position.y + it->facing_degrees;
    }
    for (size_t at = 0; at < frame->events.count; at++) {
        const tw_world_event *it = &frame->events.items[at];
        sum += (double)it->tick;
        for (size_t field = 0; field < it->fields.count; field++) {
            sum += it->fields.items[field].number;
        }
    }
    const tw_player *own = &frame->players.items[0];
    return sum + (double)strlen(own->prompt) + (own->has_menu && own->id == PLAYER);
}

static tw_controls controls_on(int number) {
    tw_controls controls = {.interact = number % 50 == 49 && number > 400};
    if (number < 50) {
        controls.move_x = 0.75F;
        controls.move_y = 0.5F;
    } else if ((number >= 100 && number < 130) || number >= 300) {
        controls.move_x = 1;
    } else if (number >= 250 && number < 283) {
        controls.move_y = -1;
    }
    return controls;
}

int main(void) {
    static uint8_t room[2][1 << 16];
    tw_level_file files[] = {read_file("barrow.toml", room[0], sizeof room[0]), read_file("barrow.lua", room[1], sizeof room[1])};
    tw_level level;
    tw_session session;
    uint32_t pedlar;
    const tw_menu *menu = NULL;
    double sum = 0;
    OK(tw_level_load(files, 2, &level));
    OK(tw_session_alone(level, &(tw_options){.players = {&PLAYER, 1}, .seed = 7}, &session));
    for (int number = 0; number < 900; number++) {
        tw_controls controls = controls_on(number);
        OK(tw_session_set_controls(session, PLAYER, &controls));
        if (number == 60) {
            OK(tw_session_find(session, "pedlar", &pedlar));
            OK(tw_session_interact(session, PLAYER, "use", pedlar));
        } else if (number == 70) {
            OK(tw_session_menu_of(session, PLAYER, &menu));
        } else if (number == 71 || number == 72) {
            OK(tw_session_choose(session, PLAYER, 0));
        } else if (number == 80) {
            OK(tw_session_perform(session, PLAYER, TW_COMMAND_CLOSE));
        } else if (number == 140) {
            OK(tw_session_craft(session, PLAYER, "sword", 1));
        } else if (number == 240) {
            OK(tw_session_perform_text(session, PLAYER, "equip sword"));
        }
        tw_frame frame;
        OK(tw_session_advance(session, 1.0 / 60, &frame));
        sum += sum_of(&frame);
    }
    const char *hash;
    tw_item_stack_list worn;
    tw_objective_list objectives;
    OK(tw_session_hash(session, &hash));
    OK(tw_session_equipment(session, PLAYER, &worn));
    OK(tw_session_objectives(session, &objectives));
    EXPECT(menu != NULL);
    printf("%s %ld %s, %s, %s\n", hash, (long)sum, menu->entries.items[0].prompt.label, worn.items[0].name, objectives.items[0].text);
    OK(tw_session_dispose(session));
    OK(tw_level_dispose(level));
    return 0;
}

/* Two lua_States on two threads each play the same game as one does alone. Under ThreadSanitizer,
 * that also shows that they write to nothing in common. */
#include "check.h"

#include <pthread.h>

static const char GAME[] =
    "whim.seed(3)\n"
    "local map, reach = whim.map { width = 32, height = 32 }, whim.template { radius = 6 }\n"
    "whim.noise { frequency = 0.1 }:fill(map)\n"
    "local package = whim.package { name = 'p', decisions = { { name = 'rest', weight = 0.3 },\n"
    "  { name = 'go', targets = 'agent.near', cooldown = 1, considerations = {\n"
    "    { input = 'sample(world, target) * random()', curve = 'logistic' },\n"
    "    { input = function(agent) return agent.x / 32 end } } } } }\n"
    "local options = { packages = { package }, world = map, select = 'weighted', capacity = 300 }\n"
    "local crowd, units, log = whim.crowd(options), {}, {}\n"
    "local loot = whim.weighted { sword = 1, bow = 2 }\n"
    "for i = 1, 300 do\n"
    "  units[i] = { x = i % 32, y = whim.random:random(31), near = { units[i - 1], units[1] } }\n"
    "end\n"
    "local brain = whim.brain { agent = units[30], packages = { package }, world = map }\n"
    "for now = 1, 40 do\n"
    "  map:stamp(reach, whim.random:random(32), 9)\n"
    "  map:blur()\n"
    "  crowd:gather(units)\n"
    "  crowd:think(now)\n"
    "  local _, _, score = brain:think(now)\n"
    "  log[now] = #crowd:changed() .. loot:pick() .. score .. whim.recipe('2 * a', { a = map "
    "}):best()\n"
    "end\n"
    "return table.concat(log, ' ')";

typedef struct Story {
  char text[4096];
} Story;

static void *play(void *argument) {
  Story *story = argument;
  lua_State *L = open_lua();
  run(L, GAME);
  CHECK(snprintf(story->text, sizeof story->text, "%s", lua_tostring(L, -1)) > 400);
  lua_close(L);
  return NULL;
}

int main(void) {
  static Story stories[3];
  pthread_t threads[2];
  for (int i = 0; i < 2; i++) CHECK(pthread_create(&threads[i], NULL, play, &stories[i]) == 0);
  for (int i = 0; i < 2; i++) CHECK(pthread_join(threads[i], NULL) == 0);
  play(&stories[2]);
  for (int i = 0; i < 2; i++) CHECK(strcmp(stories[i].text, stories[2].text) == 0);
  return 0;
}

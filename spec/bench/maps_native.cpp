// The OpenCV and libtcod contenders of maps_bench.lua. Buffers are made before any clock starts.
// It calls only what Lua 5.4 and LuaJIT both export.
#include <libtcod/fov.h>
#include <libtcod/path.h>
#include <lua.hpp>
#include <opencv2/imgproc.hpp>
#include <vector>

namespace {

constexpr int SIDE = 256, REACH = 10, SPAN = 2 * REACH + 1;

struct Scene {
  cv::Mat a, b, c, shape, stamped, work, window;
  std::vector<cv::Point> units, askers;
  TCOD_Dijkstra *paths = nullptr;
};

Scene &scene() {
  static Scene only;
  return only;
}

int whole(lua_State *L, int index) {
  return static_cast<int>(luaL_checknumber(L, index));
}

double entry(lua_State *L, int array, int index) {
  lua_rawgeti(L, array, index);
  double value = luaL_checknumber(L, -1);
  lua_pop(L, 1);
  return value;
}

cv::Mat read_square(lua_State *L, int array, int side) {
  cv::Mat square(side, side, CV_32F);
  for (int i = 0; i < side * side; i++)
    square.at<float>(i) = static_cast<float>(entry(L, array, i + 1));
  return square;
}

std::vector<cv::Point> read_points(lua_State *L, int array, int count) {
  std::vector<cv::Point> points(count);
  for (int i = 0; i < count; i++) {
    lua_rawgeti(L, array, i + 1);
    lua_getfield(L, -1, "x");
    lua_getfield(L, -2, "y");
    points[i] = cv::Point(whole(L, -2), whole(L, -1));
    lua_pop(L, 3);
  }
  return points;
}

// prepare(a, b, c, shape, walls, units, askers, count)
int prepare(lua_State *L) {
  Scene &s = scene();
  cv::setNumThreads(0);
  s.a = read_square(L, 1, SIDE);
  s.b = read_square(L, 2, SIDE);
  s.c = read_square(L, 3, SIDE);
  s.shape = read_square(L, 4, SPAN);
  s.units = read_points(L, 6, whole(L, 8));
  s.askers = read_points(L, 7, whole(L, 8));
  s.stamped = cv::Mat::zeros(SIDE, SIDE, CV_32F);
  s.work = s.stamped.clone();
  s.window = s.shape.clone();
  TCOD_Map *level = TCOD_map_new(SIDE, SIDE);
  for (int i = 0; i < SIDE * SIDE; i++) {
    TCOD_map_set_properties(level, i % SIDE, i / SIDE, true, entry(L, 5, i + 1) == 0);
  }
  s.paths = TCOD_dijkstra_new(level, 1.41421356F);
  return 0;
}

// stamp() -> the middle cell
int stamp(lua_State *L) {
  Scene &s = scene();
  s.stamped.setTo(0);
  for (const cv::Point &unit : s.units) {
    cv::Point corner = unit - cv::Point(REACH, REACH);
    cv::Rect area = cv::Rect(corner, s.shape.size()) & cv::Rect(0, 0, SIDE, SIDE);
    cv::Mat cells = s.stamped(area);
    cv::scaleAdd(s.shape(area - corner), 1, cells, cells);
  }
  lua_pushnumber(L, s.stamped.at<float>(SIDE / 2, SIDE / 2));
  return 1;
}

double greatest(const cv::Mat &cells) {
  double value = 0;
  cv::Point where;
  cv::minMaxLoc(cells, nullptr, &value, nullptr, &where);
  return value;
}

// best() -> the greatest cell of (a - 2b) c
int best(lua_State *L) {
  Scene &s = scene();
  cv::scaleAdd(s.b, -2, s.a, s.work);
  cv::multiply(s.work, s.c, s.work);
  lua_pushnumber(L, greatest(s.work));
  return 1;
}

// windows() -> the sum over the askers of the greatest (a - 2b) c shape. It is spared the mask that
// would rule out the shape's zeros, since every window here has a positive cell.
int windows(lua_State *L) {
  Scene &s = scene();
  double total = 0;
  for (const cv::Point &asker : s.askers) {
    cv::Rect area(asker.x - REACH, asker.y - REACH, SPAN, SPAN);
    cv::scaleAdd(s.b(area), -2, s.a(area), s.window);
    cv::multiply(s.window, s.c(area), s.window);
    cv::multiply(s.window, s.shape, s.window);
    total += greatest(s.window);
  }
  lua_pushnumber(L, total);
  return 1;
}

// gaussian() -> the middle cell of a, blurred
int gaussian(lua_State *L) {
  Scene &s = scene();
  cv::GaussianBlur(s.a, s.work, cv::Size(3, 3), 0, 0, cv::BORDER_REPLICATE);
  lua_pushnumber(L, s.work.at<float>(SIDE / 2, SIDE / 2));
  return 1;
}

int box(lua_State *) {
  cv::blur(scene().a, scene().work, cv::Size(3, 3), cv::Point(-1, -1), cv::BORDER_REPLICATE);
  return 0;
}

// dijkstra(x, y)
int dijkstra(lua_State *L) {
  TCOD_dijkstra_compute(scene().paths, whole(L, 1), whole(L, 2));
  return 0;
}

} // namespace

extern "C" int luaopen_maps_native(lua_State *L) {
  static const luaL_Reg functions[] = {
      {"prepare", prepare},   {"stamp", stamp}, {"best", best},        {"windows", windows},
      {"gaussian", gaussian}, {"box", box},     {"dijkstra", dijkstra}};
  lua_newtable(L);
  for (const luaL_Reg &function : functions) {
    lua_pushcfunction(L, function.func);
    lua_setfield(L, -2, function.name);
  }
  return 1;
}

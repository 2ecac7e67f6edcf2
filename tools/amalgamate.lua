-- Prints whim.c: every C file with its headers in place, then the Lua sources. Run from the top of a checkout.
--
-- Files were written to be compiled apart. So a private name that is taken gets a suffix, a file's macros
-- end with it, and what files share becomes static.
local bundle = dofile "tools/bundle.lua"

local PIECE_BYTES = 3000 -- C99 promises string literals of only 4095

local function resolve(from, name)
  local path, changes = from:match "^.*/" .. name, 1
  while changes > 0 do
    path, changes = path:gsub("[%w_]+/%.%./", "", 1)
  end
  return path
end

-- Calls `visit(token, before, after)` for each token outside comments and strings. A result replaces it.
local function walk(code, visit)
  local parts, tokens, at = {}, {}, 1
  while at <= #code do
    local skipped = code:match("^%s+", at)
      or code:match("^/%*.-%*/", at)
      or code:match("^#%s*include[^\n]*", at)
    local quote = not skipped and code:match("^[\"']", at)
    if quote then
      local close = at + 1
      while code:sub(close, close) ~= quote do
        close = close + (code:sub(close, close) == "\\" and 2 or 1)
      end
      skipped = code:sub(at, close)
    end
    parts[#parts + 1] = skipped or code:match("^[%w_]+", at) or code:match("^%->", at) or code:sub(at, at)
    if not skipped then tokens[#tokens + 1] = #parts end
    at = at + #parts[#parts]
  end
  local results = {}
  for i, place in ipairs(tokens) do
    results[place] = visit(parts[place], parts[tokens[i - 1]], parts[tokens[i + 1]], parts[tokens[i - 2]])
  end
  for place, result in pairs(results) do
    parts[place] = result
  end
  return table.concat(parts)
end

local function is_name(token)
  return token ~= nil and token:find "^[%a_]" ~= nil
end

-- Returns a function to call with each token, which says what kind of braces or brackets it is inside.
local function new_nesting()
  local open = {}
  return function(token, before, earlier)
    if token == "}" or token == ")" or token == "]" then open[#open] = nil end
    local inside = open[#open]
    local keyword = (before == "enum" or before == "struct" or before == "union") and before
      or is_name(before) and earlier
    if token == "{" then open[#open + 1] = keyword == "union" and "struct" or keyword or "block" end
    if token == "(" or token == "[" then open[#open + 1] = token end
    return inside, #open
  end
end

local ENDS_A_NAME = { ["("] = true, ["["] = true, ["="] = true, [";"] = true, [","] = true, ["{"] = true }
local RESERVED = { enum = true, struct = true, union = true, __attribute__ = true }

local function private_names(code)
  local names, nesting = {}, new_nesting()
  walk(("\n" .. code):gsub("\\\n", " "):gsub("\n#[^\n]*", ""), function(token, before, after, earlier)
    local inside, depth = nesting(token, before, earlier)
    local declared = not inside and ENDS_A_NAME[after] and before ~= "="
      or inside == "enum" and depth == 1 and (before == "{" or before == ",")
    if declared and is_name(token) and not RESERVED[token] then names[token] = true end
  end)
  for name in code:gmatch "WHIM_KERNEL%(([%w_]+)%)" do
    names[name] = name ~= "name" or nil
  end
  for name in pairs(names) do
    if name:lower():find "^whim_" or name:find "^luaopen_" then names[name] = nil end
  end
  return names
end

local function rename(code, new_names)
  local nesting = new_nesting()
  return walk(code, function(token, before, after, earlier)
    local is_member = nesting(token, before, earlier) == "struct" and not is_name(after) and after ~= "*"
    return not is_member and before ~= "." and before ~= "->" and new_names[token] or nil
  end)
end

local function is_guarded(code)
  return code:find "\n#ifndef [%u_]+_H\n#define [%u_]+_H\n" ~= nil
end

-- Returns a file's text with its unguarded headers in place. Guarded ones are added to `headers`, once each.
local function expand(path, headers, state)
  return (
    ("\n" .. bundle.read(path)):gsub("\n(#[^\n]*)", function(line)
      local kernels, name = line:match '^#define WHIM_KERNELS "(.*)"', line:match '^#include "(.*)"'
      if kernels then state.kernels = resolve(path, kernels) end
      local included = line == "#include WHIM_KERNELS" and state.kernels or name and resolve(path, name)
      if not included then return nil end
      if not is_guarded("\n" .. bundle.read(included)) then return expand(included, headers, state) end
      if not headers[included] and included ~= "csrc/whim.h" then
        headers[included] = true
        local text = expand(included, headers, {})
        headers[#headers + 1] = text
      end
      return ""
    end)
  )
end

-- A file that changes the optimizer's settings does so for all that follows, so those come last.
local function list_files()
  local plain, tuned, paths = {}, {}, assert(io.popen "find csrc -name '*.c' | LC_ALL=C sort")
  for path in paths:lines() do
    local headers = { ["csrc/core/base/platform.h"] = true }
    local code = expand(path, headers, {})
    table.insert((code .. table.concat(headers)):find "#pragma GCC optimize" and tuned or plain, path)
  end
  paths:close()
  for _, path in ipairs(tuned) do
    plain[#plain + 1] = path
  end
  plain[#plain + 1] = "tools/open.c"
  return plain
end

local function literal(text)
  local escapes = { ["\n"] = '\\n"\n"', ['"'] = '\\"', ["\\"] = "\\\\", ["?"] = "\\?" }
  return '"'
    .. text:gsub('[%c"\\?\128-\255]', function(byte)
      return escapes[byte] or ("\\%03o"):format(byte:byte())
    end)
    .. '"'
end

-- Comments go, and their lines stay, so that a traceback matches the repository.
local function embed_modules()
  local arrays, entries = {}, {}
  for i, module in ipairs(bundle.modules { "^whim%.portable" }) do
    if bundle.needs_no_files(module.name) then
      local code, pieces = ("\n" .. module.source):gsub("\n *%-%-%-?[ @][^\n]*", "\n"):sub(2), {}
      for at = 1, #code, PIECE_BYTES do
        pieces[#pieces + 1] = "(" .. literal(code:sub(at, at + PIECE_BYTES - 1)) .. ")"
      end
      arrays[#arrays + 1] = ("static const char *const SOURCE_%d[] = {\n%s, NULL};\n"):format(
        i,
        table.concat(pieces, ",\n")
      )
      entries[#entries + 1] = ('\n    {"%s", "@%s", SOURCE_%d},'):format(
        module.name,
        module.path:match "^lua/(.*)",
        i
      )
    end
  end
  return table.concat(arrays, "\n"), table.concat(entries)
end

local function gather_parts()
  local parts, headers, written = {}, {}, 0
  expand("csrc/bind/module.c", headers, {}) -- for platform.h, which has to come first
  for _, path in ipairs(list_files()) do
    local code = expand(path, headers, {})
    for i = written + 1, #headers do
      parts[#parts + 1] = { code = headers[i] }
    end
    parts[#parts + 1], written = { code = code, path = path }, #headers
  end
  return parts
end

local function keep_apart(part, taken)
  local new_names, undefined = {}, {}
  for name in pairs(private_names(part.code)) do
    new_names[name] = taken[name] and name .. "_in_" .. part.path:match "([%w_]+/[%w_]+)%.c$":gsub("/", "_")
      or nil
    taken[name] = true
  end
  local code = rename(part.code, new_names)
  for macro in code:gmatch "\n#define ([%w_]+)" do
    if not undefined[macro] then undefined[#undefined + 1] = "#undef " .. macro .. "\n" end
    undefined[macro] = true
  end
  return ("\n/* ---- %s ---- */%s%s"):format(part.path, code, table.concat(undefined))
end

local parts, taken, texts = gather_parts(), {}, {}
for _, part in ipairs(parts) do
  for name in pairs(part.path and {} or private_names(part.code)) do
    taken[name] = true
  end
end
for i, part in ipairs(parts) do
  texts[i] = part.path and keep_apart(part, taken) or part.code
end
local arrays, entries = embed_modules()
local ending = table.remove(texts):gsub("/%* @MODULES %*/", function()
  return entries .. "\n   "
end)
local code = table
  .concat(texts)
  :gsub("\nWHIM_INTERNAL extern ", "\nstatic ")
  :gsub("\nconst whim_type ", "\nstatic const whim_type ")

io.write(
  "/*\n * whim: game AI for Lua, in one file. `make dist` writes it; compile it as C99 or later, with Lua's\n",
  " * headers on the include path and without -ffast-math. whim.h describes it.\n *\n",
  (" * " .. bundle.read("LICENSE"):gsub("\n$", ""):gsub("\n", "\n * "):gsub(" \n", "\n")),
  '\n */\n#define WHIM_AMALGAMATED\n#include "whim.h"\n',
  '#if defined(__GNUC__)\n#pragma GCC diagnostic ignored "-Wshadow" /* by the names of earlier files */\n#endif\n',
  code,
  "\n",
  arrays,
  ending
)

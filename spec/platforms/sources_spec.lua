-- What can be told of other platforms without leaving this one. `make test-platforms` runs them.
local backend = require "spec.support.backend"
local expect = require "spec.support.expect"
local shell = require "spec.support.shell"

local STATIC = "static[^;(){}]*=[^;]-%f[%w_]" -- under /fp:strict, those below are no constants
local MSVC_LACKS = {
  ["a GNU keyword or builtin"] = "%f[%w_]__%l[%w_]*",
  ["a hex float"] = "0[xX][%x.]+[pP]",
  ["restrict"] = "%f[%w_]restrict%f[^%w_]",
  ["a static array parameter"] = "%[%s*static ",
  ["an empty initialiser"] = "=%s*{%s*}",
  ["a division by a constant 0"] = "/%s*0%.?0*[fF]?%f[^%w.]",
  ["a static INFINITY"] = STATIC .. "INFINITY",
  ["a static HUGE_VAL"] = STATIC .. "HUGE_VAL",
  ["a static NAN"] = STATIC .. "NAN%f[^%w_]",
}

-- What MSVC would refuse in the files, once the preprocessor has chosen its branches for MSVC.
local function lacks(files)
  local found = {}
  shell.with_files({}, function(headers)
    local command = [[
      for name in $(grep -rho '^# *include <[a-z0-9_]*\.h>' csrc | sed 's/.*<//; s/>//' | sort -u); do : >HEADERS/$name; done
      for file in FILES; do echo "#include \"$file\""; done |
        cc -E -P -undef -nostdinc -w -I. -I HEADERS -D_MSC_VER=1930 -D_WIN32 -D_M_X64 -DLUA_VERSION_NUM=504 -]]
    local output, status = shell.run((command:gsub("%u+", { HEADERS = headers, FILES = files })))
    assert.equal(0, status, output)
    for _, known in ipairs { "__declspec", "__forceinline", "__func__", "__m128", "__m256" } do
      output = output:gsub(known, "")
    end
    output = output:gsub('"[^"\n]*"', "0")
    for what, pattern in pairs(MSVC_LACKS) do
      found[what] = output:match(pattern)
    end
  end)
  return found
end

backend.c_only(describe)("the C sources", function()
  it("have nothing that MSVC lacks, except behind a guard", function()
    assert.same({}, lacks "$(find csrc -name \\*.c)")
  end)

  it("would be caught if they had", function()
    local source = [[
      static const float least[] = {-INFINITY, HUGE_VAL, NAN};
      int f(int *restrict a, int b[static 2]) { int c[1] = {}; return __builtin_ctz(1) + 0x1p3 + 1.0 / 0.0; }]]
    shell.with_files({ ["bad.c"] = source }, function(folder)
      local found = lacks(folder .. "/bad.c")
      for what in pairs(MSVC_LACKS) do
        assert.truthy(found[what], what)
      end
    end)
  end)

  it("compile every kernel up to AVX2 with vectors that are structs, as MSVC's are", function()
    local function compile(source)
      local command = [[(printf '#include <%s.h>\n' math string stdint stdlib; echo '#undef __GNUC__
        #undef __clang__
        #undef __aarch64__'; cat SOURCE) | cc -x c -std=c99 -fsyntax-only -Werror -I. -Ispec/platforms/struct_vectors \
        -D_MSC_VER=1930 -D_M_X64 -D__forceinline=inline '-D__declspec(x)=' -Wno-unknown-pragmas -]]
      local output, status
      shell.with_files({ ["all.c"] = source }, function(folder)
        output, status = shell.run((command:gsub("SOURCE", folder .. "/all.c")))
      end)
      return status == 0, output
    end
    local kernels = shell.run "grep -rl each_width.h --include=*.c csrc":gsub("[^\n]+", '#include "%0"')
    assert(compile(kernels .. "const void *widest = &kernels_avx2;"))
    local twice = '#include "csrc/core/simd/lanes.h"\n__m256d twice(__m256d a) { return %s; }'
    assert(compile(twice:format "lanes_add_pd_avx2(a, a)"))
    assert.is_false(compile(twice:format "a + a"))
  end)

  it("give the version that Lua does", function()
    local defined = shell.run "cc -E -dM csrc/whim.h"
    assert.equal(require("whim").version, defined:match '#define WHIM_VERSION "(.-)"')
  end)

  it("refuse the flags that change results", function()
    local compile = "cc -fsyntax-only -x c csrc/core/base/platform.h "
    assert.equal(0, select(2, shell.run(compile)))
    for _, flags in ipairs {
      "-ffast-math",
      "-ffinite-math-only",
      "-D__ASSOCIATIVE_MATH__",
      "-D_M_IX86_FP=0",
      "-U__FLT_EVAL_METHOD__ -D__FLT_EVAL_METHOD__=1",
    } do
      expect.mentions(shell.run(compile .. flags), "whim needs exact floating point")
    end
  end)

  it("refuse a Lua whose numbers have 32 bits", function()
    local header = "#define LUA_VERSION_NUM 504\n#define LUA_MAXINTEGER 2147483647\n"
    shell.with_files({ ["lua.h"] = header, ["lauxlib.h"] = "" }, function(folder)
      expect.mentions(
        shell.run("cc -E -o /dev/null csrc/bind/base/compat.h -I" .. folder),
        "without LUA_32BITS"
      )
    end)
  end)
end)

describe("loading whim", function()
  it("turns fusing off in just those LuaJITs that fuse multiply-adds unasked", function()
    local output = shell.script [[
      os.getenv = function() return "c" end
      for _, host in ipairs { { "arm64", "2.1.0-beta3" }, { "arm64", "2.1.1700008891" }, { "x64", "2.1.0-beta3" } } do
        jit = { arch = host[1], version = "LuaJIT " .. host[2], opt = { start = io.write } }
        package.loaded["whim.backend"] = nil
        require "whim.backend"
        io.write ";"
      end]]
    assert.equal("-fuse;;;", output)
  end)

  it("gives LuaJIT room for the code of the portable back end", function()
    local output = shell.script [[
      jit = { opt = { start = print } }
      os.getenv = function() return "portable" end
      require "whim.backend"]]
    assert.equal("maxmcode=40960\tmaxtrace=8000\n", output)
  end)

  for build, loading in pairs {
    ["the rock"] = 'require "whim"',
    ["whim.lua"] = 'dofile "build/whim.lua"',
  } do
    it(
      "keeps just the portable modules of " .. build .. " from the arm64 compiler of LuaJIT's betas",
      function()
        local function interpreted(arch, version)
          local script = [[
          local kept, names = {}, {}
          local function off(module, and_its_functions)
            kept[module] = assert(and_its_functions)
          end
          jit, package.loaders = { arch = %q, version = %q, off = off }, package.searchers or package.loaders
          os.getenv = function() return "portable" end
          debug.sethook(function()
            if kept[debug.getinfo(2, "f").func] then names[#names + 1] = select(2, debug.getlocal(3, 1)) .. "\n" end
          end, "c")
          %s
          require "spec.support.words"
          table.sort(names)
          io.write(table.concat(names))]]
          return (shell.script(script:format(arch, version, loading)))
        end
        local names = {}
        for _, module in ipairs(dofile("tools/bundle.lua").modules()) do
          names[#names + 1] = module.name:match "^whim%.portable.*"
        end
        if build == "whim.lua" then -- whose modules have numbers
          local numbers = {}
          for number, last in shell.read("build/whim.lua"):gmatch "%[(%d+)%]={function.-end[%d,]*(p?)=?1?},\n" do
            numbers[#numbers + 1] = last == "p" and number or nil
          end
          assert.equal(#names, #numbers)
          names = numbers
        end
        table.sort(names)
        assert.equal(table.concat(names, "\n") .. "\n", interpreted("arm64", "LuaJIT 2.1.0-beta3"))
        assert.equal("", interpreted("arm64", "LuaJIT 2.1.1700008891"))
        assert.equal("", interpreted("x64", "LuaJIT 2.1.0-beta3"))
      end
    )
  end

  it("works where the host shows only a part of `jit`", function()
    for _, shown in ipairs { 'arch = "arm64"', 'arch = "arm64", version = "LuaJIT 2.1.0-beta3"' } do
      local script =
        'jit = { %s } os.getenv = function() return "portable" end require "whim" io.write "loaded"'
      assert.equal("loaded", (shell.script(script:format(shown))))
    end
  end)
end)

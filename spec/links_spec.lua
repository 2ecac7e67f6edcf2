local shell = require "spec.support.shell"

local function has_heading(page, anchor)
  for heading in shell.read(page):gmatch "#+ ([^\n]+)" do
    if heading:lower():gsub("Ö", "ö"):gsub("[^%w\128-\255 _-]", ""):gsub(" ", "-") == anchor then
      return true
    end
  end
  return false
end

describe("the docs", function()
  it("link only to files and headings that exist", function()
    local broken, count = {}, 0
    for page in shell.run("find README.md CHANGELOG.md docs examples -name '*.md'"):gmatch "[^\n]+" do
      for path, anchor in shell.read(page):gsub("```.-```", ""):gmatch "%]%(([^)#: ]*)#?([^): ]*)%)" do
        local target = path == "" and page or (page:match "^.*/" or "") .. path
        local file = io.open(target)
        if not (file and file:close() and (anchor == "" or has_heading(target, anchor))) then
          broken[#broken + 1] = ("%s: %s#%s"):format(page, path, anchor)
        end
        count = count + 1
      end
    end
    assert.same({}, broken)
    assert.is_true(count > 50)
  end)

  it("are all listed in docs/README.md", function()
    local index, unlisted = shell.read "docs/README.md", {}
    for page in shell.run("ls docs"):gmatch "[^\n]+%.md" do
      if page ~= "README.md" and not index:find("](" .. page .. ")", 1, true) then
        table.insert(unlisted, page)
      end
    end
    assert.same({}, unlisted)
  end)
end)

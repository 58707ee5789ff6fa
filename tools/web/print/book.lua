-- Pandoc's filter for the PDF. Pandoc has put each file's name in front of its ids, as in `decoder.html__top`.
-- The functions that it calls in Typst are in book.typ.

local function typst(code) return pandoc.RawBlock("typst", code) end
local function inline(code) return pandoc.RawInline("typst", code) end
local function quoted(text) return '"' .. text:gsub('[\\"]', "\\%0") .. '"' end

local function call(name, blocks)
  return pandoc.Blocks { typst("#" .. name .. "[") } .. pandoc.Blocks(blocks) .. pandoc.Blocks { typst("]") }
end

local function call_inline(name, inlines)
  return pandoc.Inlines { inline("#" .. name .. "[") } .. pandoc.Inlines(inlines) .. pandoc.Inlines { inline("];") }
end

local design = {}

-- The paper's equations keep the paper's numbers.
function design.Math(math)
  -- Typst would leave a gap between a function's name and its bracket.
  math.text = (" " .. math.text):gsub("([^_^])\\text{(%a+)}%(", "%1\\mathrm{%2}(")
  -- Pandoc would round this space down to nothing.
  math.text = math.text:gsub("([^\\])\\;", "%1\\ ")
  if math.mathtype == "InlineMath" then return math end
  local tag = math.text:match("\\tag{(.-)}")
  math.text = math.text:gsub("\\tag{.-}", "")
  return call_inline("numbered(" .. (tag and quoted(tag) or "auto") .. ")", { math })
end

function design.CodeBlock(code)
  local kind = code.classes:includes("exported") and "exported" or code.classes:includes("printed") and "printed"
  return typst(("#listing(%s, %s)"):format(quoted(kind or "example"), quoted(code.text)))
end

function design.Figure(figure)
  local image = figure.content[1].content[1]
  return call("picture(" .. quoted(image.src) .. ")", figure.caption.long)
end

-- Typst fits columns to their contents.
function design.Table(table)
  table.colspecs = table.colspecs:map(function(column) return { column[1] } end)
  return table
end

-- A document shows itself as HTML: a coloured block for each section.
function design.RawBlock(raw)
  if raw.format ~= "html" then return end
  return pandoc.read(raw.text:gsub("\n", "<br>"), "html").blocks:walk {
    Div = function(div)
      local colour = (div.attributes.style or ""):match("background:(#%x+)")
      return colour and call("tinted(" .. quoted(colour) .. ")", div.content) or div.content
    end,
  }
end

function design.Span(span)
  if span.identifier == "" then return end
  return pandoc.Inlines { inline("#metadata(none)<" .. span.identifier .. ">") } .. span.content
end

function design.Div(div)
  if div.classes:includes("subtitle") then return call("subtitle", div.content) end
end

-- A part is a heading of level 1, so a chapter's own headings move down by one.
function design.Header(header)
  if header.classes:includes("part") then return end
  header.level = header.level + 1
  local number = header.attributes.number
  if not number then return header end
  header.content = pandoc.Inlines(number .. "\u{2002}") .. header.content
  return { typst("#chapter(" .. quoted(number) .. ")"), header }
end

-- On the site a solution is folded. Here it moves to the back, and its link stays on the question's page.
local function move_solutions(blocks)
  local rest, solutions, title = pandoc.Blocks {}, pandoc.Blocks {}, nil
  for _, block in ipairs(blocks) do
    if block.t == "Header" and block.attributes.number then title = block end
    if block.t == "Div" and block.attributes.title == "Solution" then
      local id = title.identifier .. "-solution-" .. #solutions
      local back = pandoc.Link(title.content, "#" .. id .. "-question")
      solutions:extend(call("solved", { pandoc.Plain { pandoc.Span(title.attributes.number .. "\u{2002}", { id }), back } }))
      solutions:extend(block.content)
      local link = pandoc.Para { pandoc.Span({}, { id .. "-question" }), pandoc.Emph(pandoc.Link("Solution", "#" .. id)) }
      rest:extend(call("with-next", { rest:remove(), link }))
    else
      rest:insert(block)
    end
  end
  local heading = pandoc.Header(1, "Solutions to the exercises", { "solutions" })
  return rest .. pandoc.Blocks { typst('#chapter("S")'), heading } .. solutions
end

local function join_links(blocks, site)
  local ids = {}
  local function note(element) ids[element.identifier] = true end
  blocks:walk { Header = note, Span = note }
  return blocks:walk {
    Link = function(link)
      if link.target:match("^%a+:") then return end
      local file, anchor = link.target:match("^#(.-%.html)_?_?(.*)")
      if not file then
        local address = site and quoted(site:gsub("/?$", "/", 1) .. link.target) or "none"
        return call_inline("on-site(" .. address .. ")", link.content)
      end
      -- Code that the PDF leaves out has no anchor, and is found through its chapter.
      local id = pandoc.List { "def-" .. anchor, anchor, "top" }
          :map(function(name) return file .. "__" .. name end)
          :find_if(function(name) return ids[name] end)
      local name = file == "bibliography.html" and "link" or "see"
      return call_inline(name .. "(<" .. id .. ">)", link.content)
    end,
  }
end

function Pandoc(book)
  book.blocks = join_links(move_solutions(book.blocks), book.meta.site):walk(design)
  return book
end

-- Does what the manual tells a user to do, with its keys, and prints what Neovim then shows.
local seen = {}

local function press(keys)
  vim.api.nvim_feedkeys(vim.keycode(keys), "mtx", false)
end

local function await(what, condition)
  assert(vim.wait(20000, condition, 10), "it never came: " .. what)
end

local function attached()
  await("the server", function() return vim.bo.omnifunc:find("lsp") ~= nil end)
end

local function underlined(word)
  await("a finding at " .. word, function()
    for _, found in ipairs(vim.diagnostic.get(0)) do
      if vim.fn.getline(found.lnum + 1):sub(found.col + 1, found.end_col) == word then
        return true
      end
    end
  end)
  return word
end

local function use()
  attached()
  press("3Gotools: Read, grep<Esc>")
  seen["underlined"] = underlined("grep")

  vim.ui.select = function(items, _, choose) choose(items[1]) end
  press("gra")
  await("the fix", function() return #vim.diagnostic.get(0) == 0 end)
  seen["fixed"] = vim.fn.getline(4)

  vim.fn.setline(4, "tools: Bash(echo 🚀), glob")
  seen["after an emoji"] = underlined("glob")

  vim.fn.append(4, "model: ha")
  vim.api.nvim_win_set_cursor(0, { 5, 8 })
  local params = vim.lsp.util.make_position_params(0, "utf-16")
  local _, answer = next(vim.lsp.buf_request_sync(0, "textDocument/completion", params, 20000))
  local item = vim.iter(answer.result):find(function(each) return each.label == "haiku" end)
  vim.lsp.util.apply_text_edits({ item.textEdit }, vim.api.nvim_get_current_buf(), "utf-16")
  seen["completed"] = vim.fn.getline(5)

  vim.cmd("hide edit agents/heir.md")
  attached()
  press("2G0K")
  await("the hover", function() return vim.b.lsp_floating_preview ~= nil end)
  local shown = vim.api.nvim_win_get_buf(vim.b.lsp_floating_preview)
  local lines = vim.api.nvim_buf_get_lines(shown, 0, -1, false)
  seen["hovered"] = table.concat(lines, "\n"):find("Model: haiku") ~= nil

  press("4G$hhhh<C-]>")
  seen["jumped to"] = vim.fn.expand("%:t")
end

local ended, failure = pcall(use)
seen["failure"] = not ended and failure or nil
io.stdout:write(vim.json.encode(seen))
vim.cmd("qall!")

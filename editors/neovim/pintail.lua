-- Starts `pintail lsp` for the scripts of TPT and of the load utilities. Copy this file to ~/.config/nvim/plugin/.

local client

vim.api.nvim_create_autocmd({ "BufRead", "BufNewFile" }, { pattern = "*.tpt", command = "set filetype=tpt" })

vim.api.nvim_create_autocmd({ "BufRead", "BufNewFile" }, {
  pattern = { "*.mload", "*.mld", "*.fastload", "*.fload", "*.fld", "*.tpump", "*.fexp" },
  command = "set filetype=tdutility syntax=sql",
})

vim.api.nvim_create_autocmd("FileType", {
  pattern = { "tpt", "tdutility" },
  callback = function()
    vim.bo.commentstring = "/* %s */"
    vim.bo.omnifunc = "v:lua.vim.lsp.omnifunc"
    local config = { name = "pintail", cmd = { "pintail", "lsp" }, root_dir = vim.fn.getcwd() }
    if vim.lsp.start then
      vim.lsp.start(config)
    else -- Neovim 0.7
      client = client or vim.lsp.start_client(config)
      vim.lsp.buf_attach_client(0, client)
    end
  end,
})

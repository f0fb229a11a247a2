autocmd BufNewFile,BufRead *.bmod setfiletype bmod

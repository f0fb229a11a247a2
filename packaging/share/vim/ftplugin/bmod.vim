setlocal commentstring=//\ %s cindent
let b:undo_ftplugin = "setlocal commentstring< cindent<"

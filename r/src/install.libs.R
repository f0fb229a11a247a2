files <- c("bmod.so", Sys.glob(c("libbmod/libbmod.so.*", "symbols.rds")))
folder <- file.path(R_PACKAGE_DIR, paste0("libs", R_ARCH)) # nolint: object_usage_linter.
dir.create(folder, recursive = TRUE, showWarnings = FALSE)
stopifnot(file.copy(files, folder, overwrite = TRUE))

# Calls a library through .C, as BridgeStan's R client does. Arguments: LIBRARY DATA. Prints the log density and its
# gradient at zero, as JSON.
arguments <- commandArgs(trailingOnly = TRUE)
dyn.load(arguments[1])
bs <- function(symbol, ...) .C(paste0("bs_", symbol, "_R"), ..., NAOK = TRUE)
may_fail <- function(symbol, ...) bs(symbol, ..., status = 0L, message = "", owner = raw(8))

failure <- bs("model_construct", "{}", 1L, model = raw(8), message = "", owner = raw(8))
stopifnot(all(failure$model == 0), any(failure$owner != 0), grepl("the model needs", failure$message))
invisible(bs("free_error_msg", failure$owner))

model <- bs("model_construct", arguments[2], 1L, model = raw(8), message = "", owner = raw(8))$model
size <- bs("param_unc_num", model, count = 0L)$count
zero <- double(size)
stopifnot(
  bs("version", major = 0L, 0L, 0L)$major == 2,
  bs("name", model, name = "")$name == "model_model",
  startsWith(bs("param_names", model, FALSE, FALSE, names = "")$names, "theta,shares.1,")
)

count <- function(with_derived) bs("param_num", model, with_derived, with_derived, count = 0L)$count
rng <- bs("rng_construct", 1L, rng = raw(8), message = "", owner = raw(8))$rng
values <- may_fail("param_constrain", model, FALSE, FALSE, zero, values = double(count(FALSE)), 0L)$values
derived <- may_fail("param_constrain", model, TRUE, TRUE, zero, values = double(count(TRUE)), rng)$values
stopifnot(
  values[1] == 0.5,
  derived[length(values) + 1] == 1,
  abs(may_fail("param_unconstrain", model, values, point = zero + 1)$point) < 1e-12,
  may_fail("param_unconstrain_json", model, "{\"theta\": 2}", zero)$status == -1
)

result <- may_fail(
  "log_density_hessian", model, TRUE, TRUE, zero,
  density = 0, gradient = zero, hessian = double(size^2)
)
product <- may_fail("log_density_hessian_vector_product", model, TRUE, TRUE, zero, zero + 1, 0, product = zero)$product
stopifnot(
  all.equal(product, rowSums(matrix(result$hessian, size))),
  may_fail("log_density", model, TRUE, TRUE, zero, density = 0)$density == result$density,
  may_fail("log_density_gradient", model, TRUE, TRUE, zero, 0, gradient = zero)$gradient == result$gradient
)
invisible(bs("rng_destruct", rng))
invisible(bs("model_destruct", model))
cat(jsonlite::toJSON(c(result$density, result$gradient), digits = NA))

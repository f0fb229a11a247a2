# Writes table.csv and matrices.json. Run it in this folder.
set.seed(1)
d <- expand.grid(f = c("a", "b", "c"), g = c("u", "v"), l = c(FALSE, TRUE), h = c("p", "q"), stringsAsFactors = FALSE)
n <- nrow(d)
d <- cbind(y = round(rnorm(n), 1), x = sample(1:9, n, TRUE), z = round(rnorm(n), 1), `my w` = sample(-4:4, n, TRUE),
           k = sample(rep(c(2, 5, 10), n / 3)), s = sample(rep(c("no", "yes"), n / 2)), d)
write.csv(d, "table.csv", row.names = FALSE, quote = FALSE)

formulas <- c(
  "1", "x", "x + z", "x * z", "x:z", "x - 1", "0 + x + z", "f", "0 + f", "f + g - 1", "f * g", "f:g", "0 + f:g",
  "x * f", "x:f", "f + x:f", "0 + x:f + g", "0 + x + f", "g + f:g", "f * g * x", "f:g + f:h", "f / x", "(f + g) / x",
  "x %in% f + f", "(x + f + g)^2", "f * g * h - f:g:h", "z:x + x", "-1 + x + 1", "l", "0 + l", "l * x", "x:l", "s * g",
  "0 + s + l", "I(x > 4) * z", "0 + I(f == 'a')", "I(x^2) + x", "log(x) * g + sqrt(x)", "I(x / 2 - z) + exp(-z^2)",
  "scale(x) + I(z - mean(z))", "I(x > median(x) & !l | f %in% c('b', 'c'))", "ifelse(z > 0, z, 0) + as.numeric(l)",
  "factor(k)", "0 + factor(k):x", "k + factor(k)", "relevel(factor(f), ref = 'c') * g", "relevel(factor(k), '5')",
  "factor(f, levels = c('b', 'c', 'a'))", "`my w` * f", ". - k - h")

describe <- function(right) {
  formula <- paste("y ~", right)
  X <- model.matrix(as.formula(formula), d)
  pivoted <- qr(X)
  aliased <- colnames(X)[pivoted$pivot[-seq_len(pivoted$rank)]]
  columns <- setNames(lapply(seq_len(ncol(X)), function(j) unname(X[, j])), colnames(X))
  jsonlite::toJSON(list(formula = jsonlite::unbox(formula), aliased = aliased, columns = columns), digits = 10)
}
writeLines(c("[", paste(vapply(formulas, describe, ""), collapse = ",\n"), "]"), "matrices.json")

# Writes shapes.csv.
set.seed(3)
n <- 150
x <- rnorm(n)
trials <- sample(5:40, n, TRUE)
mediator <- x + rnorm(n)
group <- rep(1:50, each = 3)
shapes <- data.frame(
  x, trials, mediator, group = paste0("g", group),
  positive = exp(3 + 0.2 * x + rnorm(n, 0, 0.1)),
  bent = 2 * x + 0.4 * x^2 + rnorm(n, 0, 0.7),
  fanned = 2 * x + rnorm(n, 0, exp(0.6 * x)),
  split = 4 * rbinom(n, 1, 0.5) + rnorm(n),
  peaked = rbinom(n, trials, plogis(1 - x^2)),
  scattered = rbinom(n, trials, plogis(1.5 * x + rnorm(n, 0, 0.8))),
  rating = 10 * cut(x + rlogis(n), c(-Inf, -1, 0, 1, Inf), labels = FALSE),
  mediated = 2 * mediator + rnorm(n, 0, 0.3),
  clustered = rbinom(n, 1, plogis(rnorm(50, 0, 1.5)[group])),
  count = rpois(n, exp(1 + 0.5 * x)))
shapes$even <- 2 * ((rpois(n, 5) + rbinom(n, 1, 0.5)) %/% 2)
shapes[] <- lapply(shapes, function(column) if (is.double(column)) round(column, 3) else column)
write.csv(shapes, "shapes.csv", row.names = FALSE, quote = FALSE)

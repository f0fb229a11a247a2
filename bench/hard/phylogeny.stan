// A trait of related species, y ~ x + (1 | species) with a known covariance. Generated style, non-centred.
data {
  int<lower=1> N, n_species;
  vector[N] y;
  matrix[N, 1] X;
  array[N] int<lower=1> species;
  matrix[n_species, n_species] kinship_factor;
  vector[N] species_x1;
  int skip_likelihood;
}
parameters {
  vector[1] b;
  real level;
  real<lower=0> sigma;
  vector<lower=0>[1] species_sd;
  array[1] vector[n_species] species_z;
}
transformed parameters {
  vector[n_species] by_species = species_sd[1] * (kinship_factor * species_z[1]);
  real log_prior = normal_lpdf(b | 0, 10) + normal_lpdf(level | 0, 50);
  log_prior += student_t_lpdf(sigma | 3, 0, 20) - student_t_lccdf(0 | 3, 0, 20);
  log_prior += student_t_lpdf(species_sd | 3, 0, 20) - student_t_lccdf(0 | 3, 0, 20);
}
model {
  if (!skip_likelihood) {
    vector[N] eta = rep_vector(0, N);
    eta += level;
    for (n in 1:N) {
      eta[n] += by_species[species[n]] * species_x1[n];
    }
    target += normal_id_glm_lpdf(y | X, eta, b, sigma);
  }
  target += log_prior;
  target += std_normal_lpdf(species_z[1]);
}

// Two-parameter logistic items, as a nonlinear formula with two predictors. Generated style, non-centred.
data {
  int<lower=1> N, n_people, n_items;
  array[N] int<lower=0, upper=1> y;
  matrix[N, 1] ease_X, sharpness_X;
  array[N] int<lower=1> person, item;
  vector[N] person_x1, item_x1, item_x2;
  int skip_likelihood;
}
parameters {
  vector[1] ease_b, sharpness_b;
  array[1] vector[n_people] person_z;
  vector<lower=0>[1] ease_sd, sharpness_sd;
  array[1] vector[n_items] ease_z, sharpness_z;
}
transformed parameters {
  vector[n_people] ability = person_z[1];
  vector[n_items] item_ease = ease_sd[1] * ease_z[1];
  vector[n_items] item_sharpness = sharpness_sd[1] * sharpness_z[1];
  real log_prior = normal_lpdf(ease_b | 0, 5) + normal_lpdf(sharpness_b | 0, 1);
  log_prior += normal_lpdf(ease_sd | 0, 3) - normal_lccdf(0 | 0, 3);
  log_prior += normal_lpdf(sharpness_sd | 0, 1) - normal_lccdf(0 | 0, 1);
}
model {
  if (!skip_likelihood) {
    vector[N] ease = rep_vector(0, N);
    vector[N] sharpness = rep_vector(0, N);
    vector[N] eta;
    ease += ease_X * ease_b;
    sharpness += sharpness_X * sharpness_b;
    for (n in 1:N) {
      ease[n] += ability[person[n]] * person_x1[n] + item_ease[item[n]] * item_x1[n];
    }
    for (n in 1:N) {
      sharpness[n] += item_sharpness[item[n]] * item_x2[n];
    }
    for (n in 1:N) {
      eta[n] = exp(sharpness[n]) * ease[n];
    }
    target += bernoulli_logit_lpmf(y | eta);
  }
  target += log_prior;
  target += std_normal_lpdf(person_z[1]);
  target += std_normal_lpdf(ease_z[1]);
  target += std_normal_lpdf(sharpness_z[1]);
}

// An oral dose in two compartments, solved once for each subject. Generated style, non-centred.
functions {
  vector flows(real t, vector amount, real absorption, real elimination, real outward, real inward) {
    vector[3] change;
    change[1] = -absorption * amount[1];
    change[2] = absorption * amount[1] - (elimination + outward) * amount[2] + inward * amount[3];
    change[3] = outward * amount[2] - inward * amount[3];
    return change;
  }

  vector log_concentrations(data array[] real hours, data real dose, real log_clearance, real log_volume,
                            vector log_rates) {
    array[size(hours)] vector[3] amount
      = ode_rk45(flows, [dose, 0, 0]', 0, hours, exp(log_rates[1]), exp(log_clearance - log_volume),
                 exp(log_rates[2]), exp(log_rates[3]));
    return log(to_vector(amount[:, 2])) - log_volume;
  }
}
data {
  int<lower=1> n_subjects, n_hours;
  array[n_hours] real hours;
  vector[n_subjects] dose;
  vector<lower=0>[n_subjects * n_hours] y;
  int skip_likelihood;
}
parameters {
  vector[1] clearance_b, volume_b;
  vector[3] log_rates;
  real<lower=0> sigma;
  vector<lower=0>[1] clearance_sd, volume_sd;
  array[1] vector[n_subjects] clearance_z, volume_z;
}
transformed parameters {
  vector[n_subjects] own_clearance = clearance_sd[1] * clearance_z[1];
  vector[n_subjects] own_volume = volume_sd[1] * volume_z[1];
  real log_prior = normal_lpdf(clearance_b | 0, 0.5) + normal_lpdf(volume_b | 1.5, 0.3);
  log_prior += normal_lpdf(log_rates | [0.5, -1.2, -1.8]', 0.3);
  log_prior += normal_lpdf(sigma | 0, 0.5) - normal_lccdf(0 | 0, 0.5);
  log_prior += normal_lpdf(clearance_sd | 0, 0.5) - normal_lccdf(0 | 0, 0.5);
  log_prior += normal_lpdf(volume_sd | 0, 0.5) - normal_lccdf(0 | 0, 0.5);
}
model {
  if (!skip_likelihood) {
    vector[n_subjects * n_hours] eta;
    for (j in 1:n_subjects) {
      eta[((j - 1) * n_hours + 1):(j * n_hours)]
        = log_concentrations(hours, dose[j], clearance_b[1] + own_clearance[j], volume_b[1] + own_volume[j],
                             log_rates);
    }
    target += lognormal_lpdf(y | eta, sigma);
  }
  target += log_prior;
  target += std_normal_lpdf(clearance_z[1]);
  target += std_normal_lpdf(volume_z[1]);
}

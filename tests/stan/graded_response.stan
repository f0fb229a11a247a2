// Graded responses with a vector of cut points for each item, some of them missing.
data {
  int<lower=1> I;
  int<lower=1> P;
  int<lower=2> C;
  array[P, I] int<lower=0, upper=C> y;
  vector[P] age;
}
parameters {
  array[I] ordered[C - 1] cut;
  vector<lower=0>[I] discrimination;
  real slope;
  real<lower=0> tau;
  vector<offset=slope * age, multiplier=tau>[P] ability;
}
transformed parameters {
  array[I] simplex[C] share;
  for (i in 1:I) {
    vector[C - 1] below = inv_logit(cut[i]);
    share[i] = append_row(below, 1) - append_row(0, below);
  }
}
model {
  for (i in 1:I) {
    target += dirichlet_lpdf(share[i] | rep_vector(2, C));
    target += sum(log_inv_logit(cut[i]) + log1m_inv_logit(cut[i]));
  }
  discrimination ~ lognormal(0, 0.5);
  slope ~ std_normal();
  tau ~ normal(1, 0.2) T[0, ];
  ability ~ normal(slope * age, tau);
  for (p in 1:P)
    for (i in 1:I)
      if (y[p, i]) y[p][i] ~ ordered_logistic(discrimination[i] * ability[p], cut[i]);
}
generated quantities {
  array[I, C] int counts = rep_array(0, I, C);
  for (i in 1:I)
    for (a in ability) counts[i, ordered_logistic_rng(discrimination[i] * a, cut[i])] += 1;
  int best = sort_indices_desc(ability)[1];
}

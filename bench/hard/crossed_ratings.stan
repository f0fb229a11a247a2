// Students rate lecturers, who are nested in departments. Textbook style, centred.
data {
  int<lower=1> N, n_students, n_lecturers, n_departments;
  array[N] int<lower=1, upper=n_students> student;
  array[N] int<lower=1, upper=n_lecturers> lecturer;
  array[n_lecturers] int<lower=1, upper=n_departments> department;
  vector[N] compulsory, rating;
}
parameters {
  real mu, beta;
  vector[n_students] leniency;
  vector[n_lecturers] quality;
  vector[n_departments] standard;
  real<lower=0> tau_student, tau_lecturer, tau_department, sigma;
}
model {
  mu ~ normal(3, 2);
  beta ~ normal(0, 1);
  tau_student ~ normal(0, 1);
  tau_lecturer ~ normal(0, 1);
  tau_department ~ normal(0, 1);
  sigma ~ normal(0, 2);
  standard ~ normal(0, tau_department);
  quality ~ normal(standard[department], tau_lecturer);
  leniency ~ normal(0, tau_student);
  rating ~ normal(mu + beta * compulsory + leniency[student] + quality[lecturer], sigma);
}

// CmdStan's counterpart of `bmod logp`, linked with one translated model in place of CmdStan's main.
//   driver DATA                 prints the number of unconstrained parameters
//   driver DATA POINTS REPEAT   prints a header and each point's log density and gradient (NaN where the
//                               model rejects it), then evaluates the points REPEAT more times in all
#include <stan/model/model_header.hpp>

#include <stan/io/json/json_data.hpp>

#include <fstream>
#include <iostream>
#include <sstream>
#include <string>
#include <vector>

// stanc writes this function.
stan::model::model_base &new_model(stan::io::var_context &data, unsigned int seed, std::ostream *messages);

namespace {

using Model = stan::model::model_base;

std::ifstream open_input(const std::string &path) {
    std::ifstream file(path);
    if (!file) throw std::runtime_error("cannot read " + path);
    return file;
}

std::vector<Eigen::VectorXd> read_points(const std::string &path, Eigen::Index dimension) {
    std::ifstream file = open_input(path);
    std::vector<Eigen::VectorXd> points;
    for (std::string line; std::getline(file, line);) {
        std::istringstream fields(line);
        for (double &coordinate : points.emplace_back(dimension)) {
            if (!(fields >> coordinate)) throw std::runtime_error("a point in " + path + " is too short");
            fields.ignore();
        }
    }
    if (points.empty()) throw std::runtime_error(path + " has no points");
    return points;
}

double evaluate(const Model &model, const Eigen::VectorXd &point, Eigen::VectorXd &gradient) {
    double log_density = 0;
    stan::math::gradient([&](auto &q) { return model.log_prob_propto_jacobian(q, nullptr); }, point,
                         log_density, gradient);
    return log_density;
}

void print_values(const Model &model, const std::vector<Eigen::VectorXd> &points) {
    std::cout.precision(17);
    std::cout << "log_density,gradient...\n";
    for (const Eigen::VectorXd &point : points) {
        Eigen::VectorXd gradient;
        try {
            std::cout << evaluate(model, point, gradient);
            for (double partial : gradient) std::cout << ',' << partial;
        } catch (const std::domain_error &) {
            std::cout << "nan";
        }
        std::cout << '\n';
    }
}

void repeat(const Model &model, const std::vector<Eigen::VectorXd> &points, long count) {
    Eigen::VectorXd gradient;
    for (size_t next = 0; count > 0; count--) {
        evaluate(model, points[next], gradient);
        if (++next == points.size()) next = 0;
    }
}

} // namespace

int main(int argc, char **argv) try {
    if (argc != 2 && argc != 4) throw std::runtime_error("usage: driver DATA [POINTS REPEAT]");
    std::ifstream file = open_input(argv[1]);
    stan::json::json_data data(file);
    const Model &model = new_model(data, 1, nullptr);
    if (argc == 2) {
        std::cout << model.num_params_r() << '\n';
        return 0;
    }
    const std::vector<Eigen::VectorXd> points = read_points(argv[2], model.num_params_r());
    print_values(model, points);
    repeat(model, points, std::stol(argv[3]));
    return 0;
} catch (const std::exception &error) {
    std::cerr << error.what() << '\n';
    return 1;
}

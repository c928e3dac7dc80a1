// Times one EM step of Armadillo's mixtures, by the rule of harness.py.
// usage: armadillo-step NUMBERS ROWS COLUMNS COMPONENTS full|diag
// NUMBERS holds the rows, weights, means and covariances as raw doubles.

#include <algorithm>
#include <armadillo>
#include <cstdio>
#include <string>

template <typename Mixture>
int time_step(const Mixture& start, const arma::mat& rows) {
    arma::wall_clock clock;
    clock.tic();
    Mixture next;
    double best = arma::datum::inf;
    for (int runs = 0; clock.toc() < (runs < 3 ? 1.5 : 0.3); ++runs) {
        next = start;
        const double before = clock.toc();
        if (!next.learn(rows, start.n_gaus(), arma::eucl_dist, arma::keep_existing, 0, 1, 1e-300, false)) return 1;
        best = std::min(best, clock.toc() - before);
    }
    std::printf("{\"seconds\": %.9g, \"answer\": [", best);
    const arma::vec answer = arma::join_cols(next.hefts.t(), next.means.col(0));
    for (arma::uword i = 0; i < answer.n_elem; ++i) std::printf("%s%.17g", i ? ", " : "", answer[i]);
    std::puts("]}");
    return 0;
}

int main(int count, char** arguments) {
    arma::vec numbers;
    if (count != 6 || !numbers.load(arguments[1], arma::raw_binary)) return 2;
    const arma::uword n = std::stoul(arguments[2]), d = std::stoul(arguments[3]), k = std::stoul(arguments[4]);
    const arma::mat rows(numbers.memptr(), d, n);
    const arma::rowvec weights(numbers.memptr() + n * d, k);
    const arma::mat means(numbers.memptr() + n * d + k, d, k);
    const double* covariances = numbers.memptr() + n * d + k + k * d;
    if (std::string(arguments[5]) == "diag") {
        arma::gmm_diag start;
        start.set_params(means, arma::mat(covariances, d, k), weights);
        return time_step(start, rows);
    }
    arma::gmm_full start;
    start.set_params(means, arma::cube(covariances, d, d, k), weights);
    return time_step(start, rows);
}

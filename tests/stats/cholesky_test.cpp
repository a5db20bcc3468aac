#include "stats/cholesky.h"

#include <gmock/gmock.h>

#include <cmath>

#include "helpers/property.h"
#include "stats/dot_product.h"

namespace shmemtune {
namespace {

TEST(Cholesky, RecoversTheTriangleThatAMatrixWasMadeOf) {
    test::expect_property(50, [] {
        std::vector<double> solution(test::pick(1, 11));
        for (double& value : solution) value = test::pick(-9, 9);
        std::vector<std::vector<double>> rows;
        std::vector<double> matrix;
        std::vector<double> values;
        double log_determinant = 0;
        while (rows.size() < solution.size()) {
            std::vector<double>& row = rows.emplace_back(rows.size() + 1);
            for (double& value : row) value = test::pick(-2, 2);
            row.back() = test::pick(2, 5);
            for (const auto& other : rows) matrix.push_back(dot_product(other, row));
            values.push_back(dot_product(row, solution));
            log_determinant += 2 * std::log(row.back());
        }
        const auto factor = Cholesky::of(matrix);
        RC_ASSERT(factor.has_value());
        RC_ASSERT(std::abs(factor->log_determinant() - log_determinant) < 1e-9);
        factor->whiten(values);
        for (std::size_t i = 0; i < values.size(); ++i)
            RC_ASSERT(std::abs(values[i] - solution[i]) < 1e-9);
    });
}

TEST(Cholesky, RefusesWhatIsNotPositiveDefinite) {
    EXPECT_FALSE(Cholesky::of({1, 2, 1}));
    EXPECT_FALSE(Cholesky::of({1, 1, 1}));
    EXPECT_FALSE(Cholesky::of({NAN}));
}

}  // namespace
}  // namespace shmemtune

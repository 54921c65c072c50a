#include "scena/core/special_functions.hpp"

#include <doctest/doctest.h>

#include <boost/math/distributions/fisher_f.hpp>
#include <boost/math/distributions/students_t.hpp>
#include <boost/math/special_functions/digamma.hpp>
#include <boost/math/special_functions/trigamma.hpp>

TEST_CASE("special functions agree with Boost.Math") {
    namespace math = boost::math;
    namespace detail = scena::detail;
    const auto is_close = [](double found, double expected) {
        return std::abs(found - expected) <= 1e-7 * std::abs(expected) + 1e-300;
    };
    for (const double df : {0.3, 1.0, 1.7, 3.0, 12.5, 400.0, 3e4, 2e6}) {
        CAPTURE(df);
        const math::students_t student(df);
        CHECK(is_close(detail::log_gamma(df), math::lgamma(df)));
        CHECK(is_close(detail::digamma(df), math::digamma(df)));
        CHECK(is_close(detail::trigamma(df), math::trigamma(df)));
        CHECK(is_close(detail::compute_t_quantile(df), math::quantile(student, 0.975)));
        for (const double t : {0.0, 0.1, 1.0, 1.8, 5.0, 30.0, 1e3}) {
            CAPTURE(t);
            CHECK(is_close(detail::two_sided_p(-t, df), 2 * cdf(student, -t)));
            for (const double groups : {4.0, 90.0}) {
                const double tail = cdf(complement(math::fisher_f(groups, df), t));
                CHECK(is_close(detail::compute_f_tail(t, groups, df), tail));
            }
        }
    }
}

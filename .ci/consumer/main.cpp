#include <fstream>
#include <scena/scena.hpp>

// Half of the genes rise in every second cell, so they must correlate.
int main() {
    constexpr int genes = 20;
    constexpr int cells = 100;
    scena::Random random(1, "consumer");
    std::ofstream table("counts.csv");
    table << "gene";
    for (int c = 0; c < cells; ++c) table << ",cell" << c;
    for (int g = 0; g < genes; ++g) {
        table << "\nG" << g;
        for (int c = 0; c < cells; ++c) table << ',' << random.below(5) + (g % 2 == c % 2 ? 9 : 0);
    }
    table.close();
    const auto fit = scena::correlate(scena::read_counts("counts.csv"));
    return fit.correlation.values(0, 2) > 0.5F && fit.correlation.values(0, 1) < -0.5F ? 0 : 1;
}

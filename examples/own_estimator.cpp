// An estimator of your own: the correlation of whether genes are detected at all.

#include <iostream>
#include <scena/scena.hpp>

struct Detection {
    // A stacker calls this again on downsampled counts, so it keeps no state.
    [[nodiscard]] static scena::Estimates fit(scena::Sample& sample) {
        const scena::Counts counts = scena::collect(sample.cells(), sample.context());
        const scena::Matrix detected = scena::to_dense(counts.matrix()).cwiseSign();
        return {scena::factor_estimate("detection", scena::standardize_rows(detected))};
    }
};

int main() {
    const scena::Simulation simulation({.genes = 150, .cells = 300, .density = 0.9});
    const scena::Pipeline pipeline{scena::Ensemble{scena::Blind{}, Detection{}}, scena::Ridge{},
                                   scena::NearestCorrelation{}};
    const scena::Fit fit = pipeline.run(simulation);
    std::cout << "weight of " << fit.stack.names[1] << ": " << fit.stack.weights[1] << '\n';
}

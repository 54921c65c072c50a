#pragma once

#include <string>
#include <vector>

#include "scena/imputers/alra.hpp"
#include "scena/imputers/drimpute.hpp"
#include "scena/imputers/prime.hpp"
#include "scena/imputers/saver.hpp"
#include "scena/imputers/scrmd.hpp"
#include "scena/imputers/wedge.hpp"

namespace scena::inline SCENA_ABI {

/// Calls `use(imputer)` with each imputer of the library, at its default settings.
template <class Use>
void for_each_imputer(const Use& use) {
    use(Wedge{});
    use(Saver{});
    use(DrImpute{});
    use(ScRmd{});
    use(Prime{});
    use(Alra{});
}

[[nodiscard]] inline std::vector<std::string> imputer_names() {
    std::vector<std::string> names;
    for_each_imputer([&](const auto& imputer) { names.push_back(imputer.name()); });
    return names;
}

}  // namespace scena::inline SCENA_ABI

#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <typeindex>
#include <utility>

#include "scena/core/config.hpp"

namespace scena::inline SCENA_ABI {

/// Results that several estimators share. Each is computed once for each call site and owner.
class Cache {
public:
    /// The result of `make()`, which may itself use the cache. The type of `make` identifies the
    /// result, so pass a lambda. If the result also depends on some data, pass that as `owner`: the
    /// cache keeps it alive, so that no other data can take its address.
    template <class Make>
    [[nodiscard]] auto get(const Make& make, std::shared_ptr<const void> owner = {}) {
        using T = decltype(make());
        const std::scoped_lock lock(mutex_);
        Key key{typeid(Make), std::move(owner)};
        auto found = entries_.find(key);
        if (found == entries_.end()) {
            auto value = std::make_shared<const T>(make());
            found = entries_.emplace(std::move(key), std::move(value)).first;
        }
        return std::static_pointer_cast<const T>(found->second);
    }

    void clear() {
        const std::scoped_lock lock(mutex_);
        entries_.clear();
    }

private:
    using Key = std::pair<std::type_index, std::shared_ptr<const void>>;

    std::recursive_mutex mutex_;
    std::map<Key, std::shared_ptr<const void>> entries_;
};

}  // namespace scena::inline SCENA_ABI

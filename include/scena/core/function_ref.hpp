#pragma once

#include <utility>

#include "scena/core/config.hpp"

namespace scena::inline SCENA_ABI {

template <class Signature>
class FunctionRef;

/// A non-owning reference to a callable, for a parameter that is not used after the call returns.
/// Unlike `std::function` it never allocates, and it compiles one small function per callable.
template <class Result, class... Arguments>
class FunctionRef<Result(Arguments...)> {
public:
    template <class Callable>
    FunctionRef(const Callable& callable) : callable_(&callable), invoke_(invoke<Callable>) {}

    Result operator()(Arguments... arguments) const {
        return invoke_(callable_, std::forward<Arguments>(arguments)...);
    }

private:
    template <class Callable>
    static Result invoke(const void* callable, Arguments... arguments) {
        return static_cast<Result>(
            (*static_cast<const Callable*>(callable))(static_cast<Arguments&&>(arguments)...));
    }

    const void* callable_;
    Result (*invoke_)(const void*, Arguments...);
};

}  // namespace scena::inline SCENA_ABI

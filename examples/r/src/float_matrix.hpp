#pragma once

#include <algorithm>
#include <cmath>
#include <memory>
#include <utility>

#include <cpp11.hpp>
// Included after cpp11, which disables R's unprefixed macros.
#include <R_ext/Altrep.h>

#include "scena/core/types.hpp"

/// R's matrices are doubles and scena's are floats. Converting would triple the memory of a result
/// for a moment and double it for good, so R gets the floats behind an ALTREP vector. They are
/// converted only when some R function asks for a pointer to them all.

namespace scena::r {

/// Maps NaN to R's NA.
[[nodiscard]] inline double to_double(double value) {
    return std::isnan(value) ? NA_REAL : value;
}

struct Floats {
    /// Empty while a job borrows it. Moving a matrix keeps its buffer, so `data` stays valid.
    Matrix matrix;
    const float* data = matrix.data();
    Index size = matrix.size();
};

/// An ALTREP vector. Its data1 slot points to the floats until data2 holds the converted doubles.
class FloatVector {
public:
    static void register_class(DllInfo* library) {
        class_ = R_make_altreal_class("floats", "scena", library);
        R_set_altrep_Length_method(class_, length);
        R_set_altrep_Duplicate_method(class_, duplicate);
        R_set_altvec_Dataptr_method(class_, pointer);
        R_set_altvec_Dataptr_or_null_method(class_, pointer_or_null);
        R_set_altreal_Elt_method(class_, element);
        R_set_altreal_Get_region_method(class_, region);
    }

    [[nodiscard]] static cpp11::sexp make(Matrix matrix) {
        const auto floats = std::make_shared<Floats>(Floats{std::move(matrix)});
        return cpp11::unwind_protect([&] { return share(floats); });
    }

    /// Returns null unless `vector` is a `FloatVector` that has not been converted to doubles.
    [[nodiscard]] static std::shared_ptr<Floats> floats_of(SEXP vector) {
        return R_altrep_inherits(vector, class_) != 0 ? held(vector) : nullptr;
    }

private:
    using Shared = std::shared_ptr<Floats>;

    static Shared& held(SEXP vector) {
        return *static_cast<Shared*>(R_ExternalPtrAddr(R_altrep_data1(vector)));
    }

    /// R may longjmp out of this function, so it has no local with a destructor.
    static SEXP share(const Shared& floats) {
        SEXP owner = PROTECT(R_MakeExternalPtr(nullptr, R_NilValue, R_NilValue));
        R_RegisterCFinalizer(
            owner, [](SEXP ended) { delete static_cast<Shared*>(R_ExternalPtrAddr(ended)); });
        R_SetExternalPtrAddr(owner, new Shared(floats));
        SEXP vector = R_new_altrep(class_, owner, R_NilValue);
        UNPROTECT(1);
        return vector;
    }

    static R_xlen_t length(SEXP vector) {
        return held(vector) ? held(vector)->size : XLENGTH(R_altrep_data2(vector));
    }

    /// Returning null makes R copy the vector itself.
    static SEXP duplicate(SEXP vector, Rboolean /*deep*/) {
        return held(vector) ? share(held(vector)) : nullptr;
    }

    static void* pointer(SEXP vector, Rboolean /*writeable*/) {
        if (held(vector)) {
            R_set_altrep_data2(vector, Rf_allocVector(REALSXP, length(vector)));
            region(vector, 0, length(vector), REAL(R_altrep_data2(vector)));
            held(vector).reset();
        }
        return REAL(R_altrep_data2(vector));
    }

    static const void* pointer_or_null(SEXP vector) {
        return held(vector) ? nullptr : REAL(R_altrep_data2(vector));
    }

    static double element(SEXP vector, R_xlen_t i) {
        const Shared& floats = held(vector);
        return floats ? to_double(floats->data[i]) : REAL(R_altrep_data2(vector))[i];
    }

    static R_xlen_t region(SEXP vector, R_xlen_t first, R_xlen_t max_count, double* to) {
        const Shared& floats = held(vector);
        if (!floats) return REAL_GET_REGION(R_altrep_data2(vector), first, max_count, to);
        const R_xlen_t count = std::min(max_count, floats->size - first);
        std::transform(floats->data + first, floats->data + first + count, to, to_double);
        return count;
    }

    static inline R_altrep_class_t class_;
};

/// Stores an R matrix in `location` for the lifetime of this object: borrows its floats if it is a
/// `FloatVector`, and copies it otherwise.
class LentMatrix {
public:
    LentMatrix(SEXP matrix, Matrix& location) : location_(location) {
        const Index rows = Rf_nrows(matrix);
        const Index columns = Rf_ncols(matrix);
        auto floats = FloatVector::floats_of(matrix);
        if (floats && floats->matrix.rows() == rows && floats->matrix.cols() == columns) {
            lender_ = std::move(floats);
            location.swap(lender_->matrix);
            return;
        }
        location.resize(rows, columns);
        VectorD column(rows);
        for (Index j = 0; j < columns; ++j) {
            cpp11::safe[REAL_GET_REGION](matrix, j * rows, rows, column.data());
            location.col(j) = column.cast<float>();
        }
    }

    ~LentMatrix() {
        if (lender_) location_.swap(lender_->matrix);
    }

    LentMatrix(const LentMatrix&) = delete;
    LentMatrix& operator=(const LentMatrix&) = delete;

private:
    Matrix& location_;
    std::shared_ptr<Floats> lender_;
};

}  // namespace scena::r

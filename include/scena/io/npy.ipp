#include "scena/io/npy.hpp"

namespace scena::inline SCENA_ABI {

SCENA_DEFINED Matrix read_npy(const Path& path, const Context& context) {
    InputFile file(path);
    const auto header = detail::read_npy_header(file);
    if (header.type == "<f4") return detail::read_npy_values<float>(file, header, context);
    if (header.type == "<f8") return detail::read_npy_values<double>(file, header, context);
    if (header.type == "<i4") return detail::read_npy_values<std::int32_t>(file, header, context);
    if (header.type == "<i8") return detail::read_npy_values<std::int64_t>(file, header, context);
    throw_input_error(path, "holds values of type ", in_quotes(header.type),
                      "; save it with astype('float32')");
}

}  // namespace scena::inline SCENA_ABI

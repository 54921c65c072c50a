#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "scena/core/statistics.hpp"
#include "scena/io/hdf5/texts.hpp"
#include "scena/io/text/fields.hpp"

#if SCENA_HAVE_HDF5

namespace scena::inline SCENA_ABI::hdf5 {

/// The members of a group, as pairs of a key and a child's name. Newer anndata lists the keys in
/// the array `list` and numbers the children.
[[nodiscard]] inline std::vector<std::pair<std::string, std::string>> keyed_children(
    const Node& group, const char* list, const char* prefix) {
    constexpr Index max_keys = 1 << 20;
    const bool numbered = group.has(list) &&
                          (group.has(concat(prefix, 0)) || group.children().size() == 1) &&
                          !has_attribute(group, "_index");
    const Texts keys = numbered ? read_texts(group[list], max_keys) : group.children();
    std::vector<std::pair<std::string, std::string>> members;
    members.reserve(keys.size());
    for (const auto& key : keys)
        members.emplace_back(key, numbered ? concat(prefix, members.size()) : key);
    return members;
}

/// A table of annotations in any of anndata's encodings, or loom's attributes, with every column
/// read as text. A missing value is empty.
class DataFrame {
public:
    /// `max_rows` bounds the number of rows.
    DataFrame(Node root, Node frame, Index max_rows)
        : root_(std::move(root)), frame_(std::move(frame)), max_rows_(max_rows) {
        if (!frame_.is_group()) {
            names_ = children_ = field_names(frame_);
            if (names_.empty()) frame_.fail("a table was expected");
            index_ = 0;
            return;
        }
        const std::string index = text_attribute(frame_, "_index");
        auto members = keyed_children(frame_, "columns", "column_");
        GeneIndex listed;
        for (const auto& key : attribute(frame_, "column-order")) listed.add(key);
        sort_by_key(members, [&](const auto& member) { return listed.find(member.first); });
        for (auto& [key, child] : members) {
            if (key == "__categories") continue;
            if (key == index && !index.empty()) index_ = std::ssize(names_);
            names_.push_back(std::move(key));
            children_.push_back(std::move(child));
        }
        if (has_attribute(frame_, "df:index"))
            index_ = parse_number<Index>(text_attribute(frame_, "df:index")).value_or(absent);
        if (index_ < absent || index_ >= std::ssize(names_) || (index_ == absent && !index.empty()))
            frame_.fail_damaged("its index is missing");
    }

    [[nodiscard]] const Texts& names() const { return names_; }
    /// The column that names the rows, or `absent`.
    [[nodiscard]] Index index() const { return index_; }

    /// True if the column has one string or number per row. Loom also stores embeddings and
    /// regulons among its attributes, as matrices or compound records.
    [[nodiscard]] bool is_list(Index position) const {
        if (!frame_.is_group()) return true;
        const Node node = frame_[children_[position]];
        if (node.is_group()) return node.has("codes") || node.has("mask");
        const Lock lock;
        const H5T_class_t kind = H5Tget_class(node.type());
        return node.shape().size() == 1 &&
               (kind == H5T_STRING || kind == H5T_INTEGER || kind == H5T_FLOAT || kind == H5T_ENUM);
    }

    [[nodiscard]] Texts column(Index position) const { return read(position).values; }

    /// Reads the column `position`, which must have `rows` values. Empty if `position` is `absent`.
    [[nodiscard]] Texts column(Index position, std::size_t rows) const {
        return position == absent ? Texts{} : typed_column(position, rows).values;
    }

    [[nodiscard]] CellColumn typed_column(Index position, std::size_t rows) const {
        CellColumn found = read(position);
        found.name = names_[position];
        if (found.values.size() != rows) {
            frame_.fail("the column ", in_quotes(found.name), " has ", found.values.size(),
                        " values for ", rows, " rows");
        }
        return found;
    }

private:
    [[nodiscard]] CellColumn read(Index position) const {
        const std::string& child = children_[position];
        if (!frame_.is_group()) {
            CellColumn field = read_column(frame_, max_rows_, child);
            const std::string levels = child + "_categories";
            const bool coded =
                field.type == ColumnType::integer && root_.has("uns") && root_["uns"].has(levels);
            return coded ? decode(std::move(field.values), root_["uns"][levels]) : field;
        }
        const Node node = frame_[child];
        if (node.has("codes")) {
            CellColumn decoded = decode(read_texts(node["codes"], max_rows_), node["categories"]);
            decoded.ordered = text_attribute(node, "ordered") == "True";
            return decoded;
        }
        if (frame_.has("__categories") && frame_["__categories"].has(child))
            return decode(read_texts(node, max_rows_), frame_["__categories"][child]);
        return read_array(node);
    }

    [[nodiscard]] CellColumn read_array(const Node& node) const {
        if (!node.is_group())
            return node.shape().empty() ? CellColumn{} : read_column(node, max_rows_);
        CellColumn array = read_column(node["values"], max_rows_);
        const Texts mask = read_texts(node["mask"], max_rows_);
        if (mask.size() != array.values.size())
            node.fail_damaged("its mask and its values differ in length");
        for (std::size_t i = 0; i < mask.size(); ++i) {
            if (mask[i] == "True" || mask[i] == "1") array.values[i].clear();
        }
        return array;
    }

    [[nodiscard]] CellColumn decode(Texts codes, const Node& categories) const {
        CellColumn levels = read_array(categories);
        for (auto& text : codes) {
            const Index code = parse_number<Index>(text).value_or(std::ssize(levels.values));
            if (code >= std::ssize(levels.values))
                frame_.fail_damaged("a category's code is out of range");
            text = code < 0 ? "" : levels.values[code];
        }
        return {{}, std::move(codes), levels.type, std::move(levels.values)};
    }

    Node root_;
    Node frame_;
    Index max_rows_;
    Texts names_;
    Texts children_;
    Index index_ = absent;
};

}  // namespace scena::inline SCENA_ABI::hdf5

#endif

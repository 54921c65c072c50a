#pragma once

#include <algorithm>
#include <array>
#include <charconv>
#include <deque>
#include <functional>
#include <limits>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "scena/core/error.hpp"
#include "scena/core/text.hpp"
#include "scena/io/text/input_file.hpp"

/// Settings describe themselves, so that their names, help, defaults and rules are written once for
/// every front end.

namespace scena::inline SCENA_ABI::workflow {

/// The type of a setting's values.
enum class SettingKind { flag, integer, number, text, path };

/// One member of a workflow's settings, as a front end sees it.
struct Setting {
    std::string name;
    std::string help;
    /// Stores one value, or adds one to a list; throws `SettingError`.
    std::function<void(const std::string&)> store = {};
    /// The member's current values, as text.
    std::function<std::vector<std::string>()> texts = {};
    /// The placeholder for the value in the help text. Empty for a flag.
    std::string value_name = {};
    SettingKind kind = SettingKind::text;
    bool is_required = false;
    bool is_positional = false;
    bool is_list = false;
    bool given = false;
    std::vector<std::string> allowed = {};
    std::vector<std::string> excluded = {};
    double lowest = -std::numeric_limits<double>::max();
    double highest = std::numeric_limits<double>::max();

    /// True for a path and for free text, which a workflow may also accept as a path.
    [[nodiscard]] bool may_name_file() const {
        return kind == SettingKind::path || (kind == SettingKind::text && allowed.empty());
    }

    Setting& required() {
        is_required = true;
        return *this;
    }
    /// Makes it a positional argument of the command.
    Setting& positional() {
        is_positional = true;
        return *this;
    }
    Setting& value(std::string word) {
        value_name = std::move(word);
        return *this;
    }
    Setting& choices(std::vector<std::string> words) {
        allowed = std::move(words);
        return *this;
    }
    Setting& at_least(double low) { return between(low, highest); }
    Setting& between(double low, double high) {
        lowest = low;
        highest = high;
        return *this;
    }
    /// `other` must have been added before.
    Setting& excludes(std::string other) {
        excluded.push_back(std::move(other));
        return *this;
    }

    /// Parses `text`. Throws `SettingError` if it is out of range or not among `allowed`.
    template <class T>
    [[nodiscard]] T parse(const std::string& text) const {
        const std::string shown = is_positional ? name : setting(name);
        if constexpr (std::is_same_v<T, bool>) {
            if (is_one_of(normalize_token(text), {"true", "false"}))
                return normalize_token(text) == "true";
            throw SettingError(shown, " is true or false, not ", in_quotes(text));
        } else if constexpr (std::is_arithmetic_v<T>) {
            const auto number = parse_number<T>(text);
            if (!number) {
                throw SettingError(shown, " takes ",
                                   std::is_integral_v<T> ? "a whole number" : "a number", ", not ",
                                   in_quotes(text));
            }
            const auto size = static_cast<double>(*number);
            if (size >= lowest && size <= highest) return *number;
            const bool bounded = highest < std::numeric_limits<double>::max();
            const bool floored = lowest > -std::numeric_limits<double>::max();
            throw SettingError(shown, " must be ",
                               bounded   ? concat("from ", lowest, " to ", highest)
                               : floored ? concat("at least ", lowest)
                                         : "finite",
                               ", not ", text);
        } else {
            if (text.empty()) throw SettingError(shown, " is empty");
            if (allowed.empty()) return T(text);
            for (const auto& word : allowed) {
                if (normalize_token(word) == normalize_token(text)) return T(word);
            }
            throw SettingError(shown, " takes one of ", format_name_list(allowed, allowed.size()),
                               ", not ", in_quotes(text));
        }
    }
};

/// What a workflow's settings fill in their member `describe(SettingList&)`. It refers to them.
class SettingList {
public:
    /// Binds a bool (a switch), a number, a string or a path, an `optional` of one, or a `vector`.
    template <class T>
    Setting& add(std::string name, T& target, std::string help) {
        using Texts = std::vector<std::string>;
        Setting& added = settings_.emplace_back(Setting{std::move(name), std::move(help)});
        if constexpr (requires { target.has_value(); }) {
            name_kind<typename T::value_type>(added);
            added.texts = [&] { return target ? Texts{text_of(*target)} : Texts{}; };
            added.store = [&](const std::string& text) {
                target = added.parse<typename T::value_type>(text);
                added.given = true;
            };
        } else if constexpr (requires { target.emplace_back(); }) {
            added.is_list = true;
            name_kind<typename T::value_type>(added);
            added.value_name += ",...";
            added.texts = [&] {
                Texts texts;
                texts.reserve(target.size());
                for (const auto& item : target) texts.push_back(text_of(item));
                return texts;
            };
            added.store = [&](const std::string& text) {
                if (!std::exchange(added.given, true)) target.clear();
                target.push_back(added.parse<typename T::value_type>(text));
            };
        } else {
            name_kind<T>(added);
            added.texts = [&] { return Texts{text_of(target)}; };
            added.store = [&](const std::string& text) {
                target = added.parse<T>(text);
                added.given = true;
            };
        }
        return added;
    }

    [[nodiscard]] std::deque<Setting>& all() { return settings_; }

    /// A binding passes on its named arguments as `list["genes"].store("500")`.
    [[nodiscard]] Setting& operator[](std::string_view name) {
        std::vector<std::string> names;
        for (Setting& each : settings_) {
            if (each.name == name) return each;
            names.push_back(each.name);
        }
        throw SettingError("there is no setting ", in_quotes(name), "; there are ",
                           format_name_list(names, names.size()));
    }

    /// Validates each setting that differs from its default, and normalises the spelling of
    /// choices.
    void check(const SettingList& defaults) {
        for (std::size_t s = 0; s < settings_.size(); ++s) {
            Setting& each = settings_[s];
            if (const auto texts = each.texts(); texts != defaults.settings_[s].texts()) {
                for (const auto& text : texts) each.store(text);
            }
            if (each.is_required && !each.given)
                throw SettingError(setting(each.name), " is required");
            for (const auto& other : each.excluded) {
                if (each.given && (*this)[other].given)
                    throw SettingError(setting(each.name), " excludes ", setting(other));
            }
        }
    }

private:
    template <class T>
    static void name_kind(Setting& added) {
        const auto is = [&](SettingKind kind, const char* word) {
            added.kind = kind;
            added.value_name = word;
        };
        if (std::is_same_v<T, Path>) return is(SettingKind::path, "FILE");
        if (std::is_same_v<T, bool>) return is(SettingKind::flag, "");
        if (std::is_integral_v<T>) return is(SettingKind::integer, "N");
        if (std::is_floating_point_v<T>) return is(SettingKind::number, "X");
        is(SettingKind::text, "NAME");
    }

    template <class T>
    static std::string text_of(const T& value) {
        if constexpr (std::is_same_v<T, bool>) {
            return value ? "true" : "false";
        } else if constexpr (std::is_arithmetic_v<T>) {
            std::array<char, 32> text{};
            return {text.data(), std::to_chars(text.data(), text.data() + text.size(), value).ptr};
        } else {
            return value;
        }
    }

    std::deque<Setting> settings_;
};

/// Throws `SettingError` unless `settings` are valid. Returns their list.
template <class Settings>
SettingList check(Settings& settings) {
    Settings defaults;
    SettingList given;
    SettingList standard;
    settings.describe(given);
    defaults.describe(standard);
    given.check(standard);
    return given;
}

}  // namespace scena::inline SCENA_ABI::workflow

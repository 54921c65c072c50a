#include <CLI/CLI.hpp>
#include <algorithm>
#include <deque>
#include <iostream>
#include <string>
#include <vector>

#include "command.hpp"
#include "console.hpp"
#include "hdf5_guard.hpp"
#include "interrupt.hpp"
#include "scena/workflow/settings/resources.hpp"

namespace scena::cli {
namespace {

constexpr int bad_input = 1;
constexpr int bad_usage = 2;

struct Subcommand {
    Command command;
    workflow::SettingList settings = {};
    CLI::App* parser = nullptr;
};

struct CommonFlags {
    workflow::Resources resources;
    bool quiet = false;

    void describe(workflow::SettingList& list) {
        resources.describe(list);
        list.add("quiet", quiet, "Print no progress and no notes");
    }
};

void bind_setting(workflow::Setting& setting, CLI::App& parser) {
    const auto store = [&setting](const CLI::results_t& values) {
        for (const auto& value : values) setting.store(value);
        return true;
    };
    std::string help = format_settings_as_flags(setting.help);
    for (std::size_t i = 0; i < setting.allowed.size(); ++i)
        help.append(i == 0 ? ": " : ", ").append(setting.allowed[i]);
    std::string standard;
    for (const auto& text : setting.texts()) standard += (standard.empty() ? "" : ",") + text;
    if (!is_one_of(standard, {"", "0", "false"})) help += concat(" (default: ", standard, ')');
    const std::string name = setting.is_positional ? setting.name : format_flag(setting.name);
    CLI::Option* const option =
        setting.value_name.empty()
            ? parser.add_flag_callback(
                  name, [store] { store({"true"}); }, help)
            : parser.add_option(name, store, help)->type_name(setting.value_name);
    // The command cannot return a result in memory, so it requires the output path.
    option->required(setting.is_required || setting.is_positional ||
                     (setting.name == "out" && standard.empty()));
    if (setting.is_list) option->take_all();
    if (setting.is_list && setting.is_positional) option->expected(1, -1)->allow_extra_args();
    if (setting.is_list && !setting.is_positional) option->delimiter(',');
    for (const auto& other : setting.excluded) option->excludes(format_flag(other));
}

int run_job(const Command& command, const CommonFlags& common,
            const std::vector<std::string>& arguments) {
    const Interrupt interrupt;
    Console console;
    Context context = common.resources.given_to({.stop = interrupt, .budget_covers_process = true});
    context.team = launcher().join();
    if (context.team.ranks() > 1 && !command.supports_mpi)
        throw SettingError(command.name,
                           " does not share its work among MPI ranks; run it with scena");
    if (!common.quiet && context.team.rank() == 0) {
        context.on_note = [&](std::string_view note) {
            console.print(format_settings_as_flags(note));
        };
        context.on_progress = [&](const Progress& progress) { console.show(progress); };
    }
    try {
        command.run(arguments, context);
    } catch (const Cancelled&) {
        console.print("scena: interrupted; nothing was written");
        return 128 + Interrupt::received();
    }
    launcher().leave();
    if (!std::cout.flush()) throw Error("standard output cannot be written");
    return 0;
}

int run_program(int argc, char** argv) {
    CLI::App app("Gene-by-gene correlations from single-cell RNA-seq counts.", "scena");
    app.set_version_flag("--version", "scena " SCENA_VERSION);
    app.footer("'scena COMMAND --help' lists a command's flags. 'scena demo' needs no input.");
    app.require_subcommand(0, 1);
    app.get_formatter()->column_width(32);
    auto entries = list_commands();
    std::sort(entries.begin(), entries.end(),
              [](const auto& a, const auto& b) { return a.name < b.name; });
    CommonFlags common;
    std::deque<Subcommand> subcommands;
    std::vector<std::string> names;
    for (const auto& entry : entries) {
        Subcommand& added = subcommands.emplace_back(Subcommand{entry});
        added.parser = app.add_subcommand(entry.name, entry.description)->footer("");
        entry.describe(added.settings);
        common.describe(added.settings);
        for (workflow::Setting& setting : added.settings.all())
            bind_setting(setting, *added.parser);
        names.push_back(entry.name);
    }
    if (argc > 1 && argv[1][0] != '-' && std::ranges::count(names, argv[1]) == 0)
        throw SettingError("no such command: ", in_quotes(argv[1]), "; there are ",
                           format_name_list(names, names.size()));
    try {
        app.parse(argc, argv);
    } catch (const CLI::Success& done) {
        return app.exit(done);
    } catch (const CLI::ExtrasError&) {
        // CLI11's own message lists the arguments in reverse order.
        throw SettingError("not expected: ", CLI::detail::join(app.remaining(true), " "));
    } catch (const CLI::ParseError& error) {
        throw SettingError(error.what());
    }
    for (Subcommand& subcommand : subcommands) {
        if (subcommand.parser->parsed())
            return run_job(subcommand.command, common, {argv + 1, argv + argc});
    }
    std::cerr << app.help();
    return bad_usage;
}

}  // namespace
}  // namespace scena::cli

int main(int argc, char** argv) {
    try {
        scena::cli::guard_hdf5({argv + 1, argv + argc});
        return scena::cli::run_program(argc, argv);
    } catch (const scena::SettingError& error) {
        std::cerr << "scena: " << scena::cli::format_settings_as_flags(error.what())
                  << "\nRun with --help for the flags.\n";
        return scena::cli::bad_usage;
    } catch (const std::bad_alloc&) {
        std::cerr << "scena: out of memory; pass the real limit as --memory, or use fewer genes or "
                     "cells\n";
    } catch (const std::exception& error) {
        std::cerr << "scena: " << scena::cli::format_settings_as_flags(error.what()) << '\n';
    }
    return scena::cli::bad_input;
}

#include <cmath>
#include <iomanip>
#include <iostream>
#include <memory>

#include "command.hpp"
#include "scena/io/output/escape.hpp"
#include "scena/workflow/registry.hpp"

/// Makes a subcommand of each workflow. Only one that prints to standard output needs code here.

namespace scena::cli {

namespace {

std::string format_field(const workflow::TableColumn& column, Index row) {
    if (std::holds_alternative<Labels>(column.values)) return escape_field(column.text(row));
    const double number = column.number(row);
    if (std::isnan(number)) return "NA";
    if (column.name == "fdr") return concat(std::setprecision(2), number);
    return concat(std::fixed, std::setprecision(column.name == "cells" ? 0 : 4), number);
}

/// The flags that only affect a workflow's standard output, and the function that writes it.
template <class Settings>
struct Printer {
    static void print(const workflow::Result& /*result*/) {}
};

template <>
struct Printer<workflow::QuerySettings> {
    static void print(const workflow::Result& result) {
        const workflow::Table& partners = result.tables.at("partners");
        for (Index row = -1; row < partners.rows(); ++row) {
            for (const auto& column : partners.columns)
                std::cout << (row < 0 ? column.name : format_field(column, row))
                          << (&column == &partners.columns.back() ? '\n' : '\t');
        }
    }
};

template <>
struct Printer<workflow::DemoSettings> {
    static void print(const workflow::DemoResult& result) {
        const workflow::DemoScores& scores = result.scores;
        std::cout << std::setprecision(2)
                  << "Mean squared error against the true correlations: " << scores.mse
                  << " (Pearson: " << scores.pearson_mse
                  << ")\nEdges at 5% FDR: " << scores.edge_count << ", of which "
                  << scores.false_edge_count
                  << " are false\nClusters against the true cell types: ARI " << scores.ari
                  << "\nOpen " << result.report_path.string() << '\n';
    }
};

template <>
struct Printer<workflow::InspectSettings> {
    bool json = false;

    void describe(workflow::SettingList& list) { list.add("json", json, "Print JSON"); }

    void print(const workflow::InspectResult& result) const {
        const Inspection& found = result.inspection;
        if (json) {
            std::cout << workflow::json_text(workflow::describe_inspection(found));
            return;
        }
        std::cout << "kind: " << found.kind << "\nformat: " << found.format << '\n';
        if (!found.layer.empty()) std::cout << "layer: " << found.layer << '\n';
        for (const auto& [name, value] : found.figures)
            std::cout << name << ": " << std::setprecision(15) << value << '\n';
        for (const auto& [name, names] : found.lists)
            std::cout << name << ": " << format_name_list(names, 50) << '\n';
    }
};

template <class Settings>
concept SupportsMpi = requires { Settings::supports_mpi; };

template <class Settings, class Returned>
Command make_command(const workflow::Workflow<Settings, Returned>& entry) {
    const auto settings = std::make_shared<Settings>();
    const auto printer = std::make_shared<Printer<Settings>>();
    const auto describe = [settings, printer](workflow::SettingList& list) {
        settings->describe(list);
        if constexpr (!std::is_empty_v<Printer<Settings>>) printer->describe(list);
    };
    const auto run = [settings, printer, entry]([[maybe_unused]] const auto& arguments,
                                                const Context& context) {
        if constexpr (requires { std::declval<Settings>().output; }) {
            settings->output.arguments = arguments;
            settings->output.keep = false;
            settings->output.wording = format_settings_as_flags;
        }
        printer->print(entry.run(std::move(*settings), context));
    };
    return {entry.name, entry.description, SupportsMpi<Settings>, describe, run};
}

}  // namespace

std::vector<Command> list_commands() {
    std::vector<Command> commands;
    const auto add = [&](const auto& entry) { commands.push_back(make_command(entry)); };
    workflow::for_each_workflow(add);
    workflow::for_each_command_only_workflow(add);
    return commands;
}

}  // namespace scena::cli

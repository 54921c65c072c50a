#pragma once

#include <string>
#include <vector>

#include "scena/data/network.hpp"
#include "scena/io/output/escape.hpp"
#include "scena/io/output/output_file.hpp"

namespace scena::inline SCENA_ABI {

/// An integer for each gene, such as its community.
struct NodeAttribute {
    std::string name;
    Indices values;
};

/// GraphML for igraph, networkx, Cytoscape and Gephi. A node has its gene as `id` and as `name`. An
/// edge has its signed value under `edge_name`, and its absolute value as `weight`, which those
/// programs need to be positive.
SCENA_DECLARED inline void write_graphml(const Path& path, const Network& network,
                                         const std::string& edge_name,
                                         const std::vector<NodeAttribute>& attributes = {}) {
    OutputFile file(path);
    const auto key = [&](const std::string& name, const char* owner, const char* type) {
        file << "<key id=\"" << escape_xml(name) << "\" for=\"" << owner << "\" attr.name=\""
             << escape_xml(name) << "\" attr.type=\"" << type << "\"/>\n";
    };
    const auto data = [&](const std::string& name, const auto& value) {
        file << "<data key=\"" << escape_xml(name) << "\">" << value << "</data>";
    };
    file << "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
            "<graphml xmlns=\"http://graphml.graphdrawing.org/xmlns\">\n";
    key("name", "node", "string");
    for (const auto& attribute : attributes) key(attribute.name, "node", "int");
    key("weight", "edge", "double");
    key(edge_name, "edge", "double");
    file << "<graph edgedefault=\"undirected\">\n";
    std::vector<std::string> names;
    for (Index g = 0; g < network.genes.size(); ++g) {
        file << "<node id=\"" << names.emplace_back(escape_xml(network.genes[g])) << "\">";
        data("name", names.back());
        for (const auto& attribute : attributes) data(attribute.name, attribute.values[g]);
        file << "</node>\n";
    }
    for (const Edge& edge : network.edges) {
        file << "<edge source=\"" << names[edge.a] << "\" target=\"" << names[edge.b] << "\">";
        data("weight", std::abs(edge.weight));
        data(edge_name, edge.weight);
        file << "</edge>\n";
    }
    (file << "</graph>\n</graphml>\n").close();
}

}  // namespace scena::inline SCENA_ABI

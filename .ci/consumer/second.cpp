#include <scena/scena.hpp>

scena::Index count_genes(const scena::Path& path) {
    return scena::read_counts(path).gene_count();
}

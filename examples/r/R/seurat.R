# Seurat objects, with assays of version 3 and 4 (Assay) or of version 5 (Assay5).

# Assays that SCTransform or an integration made hold no raw counts, so their source is taken.
seurat_assay_name <- function(object, assay) {
  known <- names(object@assays)
  if (!is.null(assay)) {
    if (is_path(assay) && assay %in% known) return(assay)
    fail_setting("`assay` takes one of ", toString(dQuote(known, FALSE)))
  }
  usual <- SeuratObject::DefaultAssay(object)
  chosen <- object@assays[[usual]]
  has_counts <- any(startsWith(names(seurat_matrices(chosen)), "counts"))
  is_corrected <- !is.null(attr(chosen, "SCTModel.list")) || !is.null(chosen@misc[["vst.out"]])
  if (has_counts && !is_corrected) return(usual)
  source <- find_source_assay(chosen, setdiff(known, usual))
  if (!is.na(source)) return(source)
  if (!is_corrected) return(usual)
  fail_setting(
    "the assay ", dQuote(usual, FALSE), " holds counts that SCTransform corrected, and no single ",
    "assay of the object is their source; name the raw counts as `assay`, one of ",
    toString(dQuote(known, FALSE))
  )
}

# The one of `candidates` that `assay` was computed from, or NA. merge() clears assay.orig, but each
# model of SCTransform keeps the name of its source.
find_source_assay <- function(assay, candidates) {
  sources <- unique(unlist(lapply(attr(assay, "SCTModel.list"), attr, "umi.assay")))
  if (length(sources) > 1) return(NA)
  if (length(sources) == 0) {
    sources <- c(assay@assay.orig, assay@misc[["umi.assay"]], "RNA", "Spatial")
  }
  intersect(sources, candidates)[1]
}

is_assay5 <- function(assay) methods::.hasSlot(assay, "layers")

# From the slots, since the accessors copy a matrix to name it.
seurat_matrices <- function(assay) {
  matrices <- if (is_assay5(assay)) assay@layers else list(counts = assay@counts, data = assay@data)
  Filter(function(x) all(dim(x) > 0), matrices[!startsWith(names(matrices), "scale.data")])
}

# Layers that were split, such as counts.ctrl and counts.stim, are one layer again.
joined_layers <- function(assay, names) {
  layers <- list()
  for (parts in split(names, factor(sub("[.].*", "", names), unique(sub("[.].*", "", names))))) {
    is_split <- length(parts) > 1 && !anyDuplicated(unlist(lapply(parts, layer_cells, assay)))
    if (is_split) {
      layers[[sub("[.].*", "", parts[1])]] <- parts
    } else {
      layers[parts] <- parts
    }
  }
  layers
}

layer_cells <- function(layer, assay) {
  if (is_assay5(assay)) assay@cells[[layer]] else colnames(assay)
}

layer_genes <- function(layer, assay) {
  if (is_assay5(assay)) assay@features[[layer]] else rownames(assay)
}

positions_in <- function(names, all) if (!identical(names, all)) match(names, all)

seurat_genes <- function(assay) {
  describe_axis(rownames(assay), if (is_assay5(assay)) assay@meta.data else assay@meta.features)
}

describe_seurat <- function(object, assay_name, layer) {
  loadNamespace("SeuratObject")
  assay_name <- seurat_assay_name(object, assay_name)
  assay <- object@assays[[assay_name]]
  name <- paste("the assay", assay_name)
  cells <- object@meta.data
  if (is.null(cells[["ident"]])) cells$ident <- SeuratObject::Idents(object)[rownames(cells)]
  matrices <- seurat_matrices(assay)
  layers <- joined_layers(assay, names(matrices))
  if (is_path(layer) && layer %in% setdiff(names(matrices), names(layers))) layers[[layer]] <- layer
  in_place <- vapply(layers, function(parts) all(vapply(matrices[parts], is_read_in_place, NA)), NA)
  describe_part <- function(part) {
    describe_block(
      matrices[[part]], name,
      genes = positions_in(layer_genes(part, assay), rownames(assay)),
      cells = positions_in(layer_cells(part, assay), rownames(cells))
    )
  }
  list(
    name = name, bare = FALSE, cell_count = nrow(cells), genes = seurat_genes(assay),
    cells = describe_axis(rownames(cells), cells),
    layers = lapply(layers[layers_to_offer(in_place, layer)], lapply, describe_part)
  )
}

# What add_result needs of an object.
seurat_target <- function(object, assay_name) {
  loadNamespace("SeuratObject")
  assay_name <- seurat_assay_name(object, assay_name)
  genes <- seurat_genes(object@assays[[assay_name]])
  list(
    genes = genes,
    cells = rownames(object@meta.data),
    cell_count = nrow(object@meta.data),
    taken = list(
      cell_column = names(object@meta.data), gene_column = names(genes$columns),
      reduction = names(object), assay = names(object)
    ),
    cell_column = function(object, name, values) {
      object@meta.data[[name]] <- values
      object
    },
    gene_column = function(object, name, values) {
      assay <- SeuratObject::AddMetaData(
        object@assays[[assay_name]], structure(values, names = genes$names), name
      )
      object@assays[[assay_name]] <- assay
      object
    },
    reduction = function(object, name, values) {
      key <- seurat_key(name)
      colnames(values) <- paste0(key, seq_len(ncol(values)))
      object[[name]] <- SeuratObject::CreateDimReducObject(values, assay = assay_name, key = key)
      object
    },
    assay = function(object, name, values) {
      assay <- SeuratObject::CreateAssayObject(data = values)
      assay@assay.orig <- assay_name
      SeuratObject::Key(assay) <- seurat_key(name)
      # Seurat's own assignment would warn that there are no counts to sum.
      object@assays[[name]] <- assay
      object
    }
  )
}

seurat_key <- function(name) paste0(gsub("[^[:alnum:]]", "", name), "_")

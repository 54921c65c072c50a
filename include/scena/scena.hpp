#pragma once

/// The whole library: these headers reach all others. The one for MPI is included on its own, since
/// it needs MPI.

#include "scena/analysis/modules.hpp"
#include "scena/evaluate/study.hpp"
#include "scena/io/inspect.hpp"
#include "scena/io/read_matrix.hpp"
#include "scena/io/staged_folder.hpp"
#include "scena/io/write_counts.hpp"
#include "scena/io/write_graphml.hpp"
#include "scena/pipeline/edges.hpp"
#include "scena/pipeline/methods.hpp"
#include "scena/report/charts.hpp"
#include "scena/report/heatmap.hpp"
#include "scena/report/network_plot.hpp"
#include "scena/report/page.hpp"
#include "scena/sample/simulation.hpp"

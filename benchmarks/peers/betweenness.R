# Argument: a GraphML file. Weights are ignored, as scena ignores them.
graph <- igraph::delete_edge_attr(igraph::read_graph(arguments[1], "graphml"), "weight")
report("modularity", igraph::modularity(timed(igraph::cluster_edge_betweenness(graph))))
report("edges", igraph::ecount(graph))

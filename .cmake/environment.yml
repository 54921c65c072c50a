# Everything that builds and tests scena, on Linux or macOS and without root; see docs/installing.md.
name: scena
channels:
  - conda-forge
  - nodefaults
dependencies:
  - cxx-compiler
  - cmake >=3.22
  - make
  - eigen
  - libboost-devel
  - openblas
  - zlib
  - zstd
  - hdf5
  - cli11
  - nlohmann_json
  # For the tests
  - doctest
  - python
  - numpy
  - scipy
  - h5py
  - networkx

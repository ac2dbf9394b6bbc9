# Defines proofhouse::proofhouse (shared) and proofhouse::static.

include(${CMAKE_CURRENT_LIST_DIR}/proofhouse-targets.cmake)

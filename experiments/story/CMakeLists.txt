# One program for each arm of ../story.yaml. An arm with heap.c defines everything that
# src/circuit/combination.c does, so the linker never takes the library's.

# ph_add_arm(<name> <source> <switch>...)
function(ph_add_arm name source)
  add_executable(story-${name} main.c ${source})
  target_link_libraries(story-${name} PRIVATE ph_tools)
  foreach(switch TEMPORARIES INLINE POOL PREFETCH INTERLEAVE REPLAY EXPAND)
    list(FIND ARGN ${switch} place)
    target_compile_definitions(story-${name} PRIVATE USES_${switch}=$<NOT:$<EQUAL:${place},-1>>)
  endforeach()
  if(NOT name MATCHES "^(temporary|expanded)$") # The linter needs only one copy of each file.
    set_target_properties(story-${name} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  endif()
endfunction()

ph_add_arm(temporary heap.c TEMPORARIES)
ph_add_arm(in-place heap.c)
ph_add_arm(inline heap.c INLINE)
ph_add_arm(pool heap.c POOL)
ph_add_arm(prefetch heap.c POOL PREFETCH)
ph_add_arm(interleaved heap.c POOL PREFETCH INTERLEAVE)
ph_add_arm(gadgets compact.c)
ph_add_arm(replay compact.c REPLAY)
ph_add_arm(expanded compact.c REPLAY EXPAND)

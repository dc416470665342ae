set_directive_unroll -factor 2 $top/each
set_directive_pipeline $top/each -II 2

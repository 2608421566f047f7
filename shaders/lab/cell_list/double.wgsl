enable wgpu_f64;

alias Real = f64;

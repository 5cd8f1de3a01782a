//! The built-in recipes.

/// The built-in recipes, by name.
pub const RECIPES: [(&str, &str); 6] = [
    ("compiler", include_str!("recipes/compiler.yml")),
    ("opencl", include_str!("recipes/opencl.yml")),
    ("cuda", include_str!("recipes/cuda.yml")),
    ("rocm", include_str!("recipes/rocm.yml")),
    ("apt-install", include_str!("recipes/apt-install.yml")),
    ("msys2-install", include_str!("recipes/msys2-install.yml")),
];

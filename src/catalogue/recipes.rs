//! The built-in recipes.

/// By name.
pub const RECIPES: [(&str, &str); 8] = [
    ("compiler", include_str!("recipes/compiler.yml")),
    ("opencl", include_str!("recipes/opencl.yml")),
    ("cuda", include_str!("recipes/cuda.yml")),
    ("rocm", include_str!("recipes/rocm.yml")),
    (
        "container-basics",
        include_str!("recipes/container-basics.yml"),
    ),
    ("apt-install", include_str!("recipes/apt-install.yml")),
    ("apt-repository", include_str!("recipes/apt-repository.yml")),
    ("msys2-install", include_str!("recipes/msys2-install.yml")),
];

//! Apple's platforms other than macOS.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sdk {
    Ios,
    IosSimulator,
}

impl Sdk {
    pub const ALL: [Self; 2] = [Self::Ios, Self::IosSimulator];

    pub fn name(self) -> &'static str {
        ["ios", "ios-simulator"][self as usize]
    }

    /// As `xcrun --sdk` and CMake's sysroot take it.
    pub fn xcode_name(self) -> &'static str {
        ["iphoneos", "iphonesimulator"][self as usize]
    }
}

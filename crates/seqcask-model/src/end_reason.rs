use std::fmt;
use std::sync::Arc;

/// Why a read ended.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum EndReason {
    /// No reason was recorded.
    #[default]
    Unknown,
    /// The channel went over to another well.
    MuxChange,
    /// The pore was being unblocked.
    UnblockMuxChange,
    /// A client had the pore unblocked, as adaptive sampling does.
    DataServiceUnblockMuxChange,
    /// The current rose, as when a strand leaves the pore.
    SignalPositive,
    /// The current fell, as when the pore is blocked.
    SignalNegative,
    /// A client asked for it to end.
    ApiRequest,
    /// The device's data was faulty.
    DeviceDataError,
    /// The settings of the analysis changed.
    AnalysisConfigChange,
    /// The run was paused.
    Paused,
    /// A name from a later release of the format, kept as it is.
    Other(Arc<str>),
}

impl EndReason {
    /// The named reasons, in the order of POD5's dictionary.
    pub const KNOWN: [Self; 10] = [
        Self::Unknown,
        Self::MuxChange,
        Self::UnblockMuxChange,
        Self::DataServiceUnblockMuxChange,
        Self::SignalPositive,
        Self::SignalNegative,
        Self::ApiRequest,
        Self::DeviceDataError,
        Self::AnalysisConfigChange,
        Self::Paused,
    ];

    /// The known reason of this name, in any letter case.
    pub fn known(name: &str) -> Option<Self> {
        Self::KNOWN.into_iter().find(|reason| reason.name().eq_ignore_ascii_case(name))
    }

    /// The name that files use.
    pub fn name(&self) -> &str {
        match self {
            Self::Unknown => "unknown",
            Self::MuxChange => "mux_change",
            Self::UnblockMuxChange => "unblock_mux_change",
            Self::DataServiceUnblockMuxChange => "data_service_unblock_mux_change",
            Self::SignalPositive => "signal_positive",
            Self::SignalNegative => "signal_negative",
            Self::ApiRequest => "api_request",
            Self::DeviceDataError => "device_data_error",
            Self::AnalysisConfigChange => "analysis_config_change",
            Self::Paused => "paused",
            Self::Other(name) => name,
        }
    }

    /// Whether this reason usually means that the read was cut off, rather than ending by itself.
    pub fn is_forced_by_default(&self) -> bool {
        !matches!(self, Self::Unknown | Self::SignalPositive | Self::SignalNegative | Self::Other(_))
    }
}

impl From<&str> for EndReason {
    fn from(name: &str) -> Self {
        Self::known(name).unwrap_or_else(|| Self::Other(name.into()))
    }
}

impl fmt::Display for EndReason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

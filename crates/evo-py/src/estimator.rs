//! What the estimators call: the model crates, straight on arrays.

use std::collections::HashMap;
use std::ops::ControlFlow;
use std::sync::Arc;

use evo_core::{Error, Observations};
use evo_ecology::Mixture;
use evo_fit::{Fit, FitOptions, Frozen, Model, ProgressCallback, Stop, Update};
use evo_hmm::{Hmm, Initial};
use evo_text::{Monitor, Result, bail, readable};
use numpy::{IntoPyArray, PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;

use crate::arrays::Rows;
use crate::errors::raised;
use crate::parameters::{Arrays, Latent, template};
use crate::threads::Threads;

type Vector<'py, T = f64> = Bound<'py, PyArray1<T>>;

/// Calls the same method of either kind of model.
macro_rules! either {
    ($latent:expr, |$model:ident $(, $wrap:ident)?| $body:expr) => {
        match $latent {
            Latent::Hmm($model) => {
                $(let $wrap = Latent::Hmm;)?
                $body
            }
            Latent::Mixture($model) => {
                $(let $wrap = Latent::Mixture;)?
                $body
            }
        }
    };
}

/// Rows, in one sequence or in sequences of the given lengths.
#[pyclass(frozen)]
pub struct Data(Arc<Observations>);

#[pymethods]
impl Data {
    #[new]
    fn new(py: Python, rows: Rows, lengths: Option<PyReadonlyArray1<usize>>) -> PyResult<Self> {
        let mut data = rows.observations(py)?.map_err(|error| raised_at("X", error))?;
        if let Some(lengths) = lengths {
            let split = data.with_lengths(&lengths.as_array().to_vec());
            data = split.map_err(|error| raised_at("lengths", error))?;
        }
        Ok(Self(data.into()))
    }

    fn lengths(&self) -> Vec<usize> {
        self.0.sequences().map(|rows| rows.len()).collect()
    }
}

fn raised_at(name: &str, error: Error) -> PyErr {
    raised(evo_text::Error::from(error).at(name))
}

/// What a caller may change of [`FitOptions`].
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Options {
    max_iterations: Option<usize>,
    tolerance: Option<f64>,
    restarts: Option<usize>,
    seed: u64,
    frozen: Vec<String>,
}

impl Options {
    fn watched_by(self, monitor: &Monitor) -> FitOptions {
        let (task, defaults) = (monitor.task("Fitting"), FitOptions::default());
        let tell = move |at: evo_fit::Progress| {
            let stage = std::fmt::from_fn(|text| match at.screening {
                true => write!(text, "trying starts"),
                false => {
                    write!(
                        text,
                        "step {}, log likelihood {}",
                        at.iterations,
                        readable(at.log_likelihood)
                    )
                }
            });
            let reached = task.reach(usize::from(!at.screening), 2, stage);
            reached.map_or(ControlFlow::Break(()), ControlFlow::Continue)
        };
        FitOptions {
            max_iterations: self.max_iterations.unwrap_or(defaults.max_iterations),
            tolerance: self.tolerance,
            restarts: self.restarts,
            seed: self.seed,
            frozen: Frozen::new(self.frozen),
            progress: Some(ProgressCallback::cancellable(tell)),
            ..defaults
        }
    }
}

/// A fitted model, and how the fit went.
#[pyclass(frozen, get_all)]
pub struct Fitted {
    model: Hidden,
    /// The total log likelihood at each model that the run kept.
    history: Vec<f64>,
    iterations: usize,
    is_out_of_steps: bool,
    spikes: Vec<usize>,
    dead: Vec<usize>,
    twins: Vec<usize>,
}

impl Fitted {
    fn new<M>(fit: Fit<M>, wrap: fn(M) -> Latent) -> Self {
        let Fit { model, history, iterations, stop, spikes, dead, twins, .. } = fit;
        let (model, is_out_of_steps) = (Hidden(wrap(model).into()), stop == Stop::IterationLimit);
        let history = history.into_iter().map(|(_, log_likelihood)| log_likelihood).collect();
        Self { model, history, iterations, is_out_of_steps, spikes, dead, twins }
    }
}

/// The best HMM or mixture of this size.
#[pyfunction]
pub fn search(
    is_hmm: bool,
    family: (String, usize),
    types: usize,
    data: &Data,
    options: Options,
    show: &Bound<PyAny>,
) -> PyResult<Fitted> {
    let (py, data) = (show.py(), data.0.clone());
    Threads::take(py, None)?.run(py, Some(show), move |listener| {
        let (family, options) =
            (template(&family.0, family.1)?, options.watched_by(&listener.monitor()));
        Ok(match is_hmm {
            true => {
                Fitted::new(Hmm::fit(&data, &family, types, Initial::Free, &options)?, Latent::Hmm)
            }
            false => Fitted::new(Mixture::fit(&data, &family, types, &options)?, Latent::Mixture),
        })
    })
}

/// An HMM or a mixture.
#[pyclass(frozen)]
#[derive(Clone)]
pub struct Hidden(Arc<Latent>);

impl Hidden {
    fn apply<T: Send + 'static>(
        &self,
        py: Python,
        data: &Data,
        show: Option<&Bound<PyAny>>,
        job: impl FnOnce(&Latent, &Observations, &Monitor) -> Result<T> + Send + 'static,
    ) -> PyResult<T> {
        let (model, data) = (self.0.clone(), data.0.clone());
        Threads::take(py, None)?
            .run(py, show, move |listener| job(&model, &data, &listener.monitor()))
    }
}

#[pymethods]
impl Hidden {
    #[new]
    fn new(family: &str, arrays: HashMap<String, PyReadonlyArray1<f64>>) -> PyResult<Self> {
        let arrays: Arrays =
            arrays.into_iter().map(|(name, values)| (name, values.as_array().to_vec())).collect();
        Ok(Self(Latent::new(family, &arrays).map_err(raised)?.into()))
    }

    fn arrays<'py>(&self, py: Python<'py>) -> PyResult<HashMap<String, Vector<'py>>> {
        let arrays = self.0.arrays().map_err(raised)?;
        Ok(arrays.into_iter().map(|(name, values)| (name, values.into_pyarray(py))).collect())
    }

    /// It is minus infinity for data that the model rules out.
    fn log_likelihood(&self, py: Python, data: &Data) -> PyResult<f64> {
        self.apply(py, data, None, |latent, data, _| {
            match either!(latent, |model| model.log_likelihood(data)) {
                Err(Error::Impossible { .. }) => Ok(f64::NEG_INFINITY),
                total => Ok(total?),
            }
        })
    }

    fn row_log_likelihoods<'py>(&self, py: Python<'py>, data: &Data) -> PyResult<Vector<'py>> {
        let logs = self.apply(py, data, None, |latent, data, _| match latent {
            Latent::Mixture(mixture) => Ok(mixture.row_log_likelihoods(data)?),
            Latent::Hmm(_) => bail!(Usage, "the rows of a sequence are not independent"),
        });
        Ok(logs?.into_pyarray(py))
    }

    /// Each type's posterior probability, row after row.
    fn probabilities<'py>(&self, py: Python<'py>, data: &Data) -> PyResult<Vector<'py>> {
        let all = self.apply(py, data, None, |latent, data, _| match latent {
            Latent::Hmm(hmm) => Ok(hmm.smoothed(data)?),
            Latent::Mixture(mixture) => Ok(mixture.shares(data)?),
        });
        Ok(all?.into_values().into_pyarray(py))
    }

    /// The most probable types of all rows together. For an HMM, also the log probability of that path.
    fn decode<'py>(&self, py: Python<'py>, data: &Data) -> PyResult<(f64, Vector<'py, usize>)> {
        let (log, types) = self.apply(py, data, None, |latent, data, _| match latent {
            Latent::Hmm(hmm) => {
                Ok(hmm.viterbi(data).map(|path| (path.log_probability, path.states))?)
            }
            Latent::Mixture(mixture) => Ok((f64::NAN, mixture.shares(data)?.modes())),
        })?;
        Ok((log, types.into_pyarray(py)))
    }

    fn stationary(&self, py: Python) -> PyResult<Vec<f64>> {
        let latent = self.0.clone();
        Threads::take(py, None)?.run(py, None, move |_| match &*latent {
            Latent::Hmm(hmm) => Ok(hmm.transitions().stationary()?.to_vec()),
            Latent::Mixture(mixture) => Ok(mixture.weights().to_vec()),
        })
    }

    /// The values, column after column, and the type of each row.
    fn sample<'py>(
        &self,
        py: Python<'py>,
        rows: usize,
        seed: u64,
    ) -> PyResult<(Vector<'py>, Vector<'py, usize>)> {
        let latent = self.0.clone();
        let (values, types) = Threads::take(py, None)?.run(py, None, move |_| {
            let drawn = either!(&*latent, |model| model.sample(rows, seed))?;
            let data = &drawn.observations;
            let columns = Vec::from_iter((0..data.columns()).map(|index| data.column(index)));
            Ok((columns.concat(), drawn.types))
        })?;
        Ok((values.into_pyarray(py), types.into_pyarray(py)))
    }

    /// One run from this model to the nearest maximum.
    fn climb(&self, data: &Data, options: Options, show: &Bound<PyAny>) -> PyResult<Fitted> {
        self.apply(show.py(), data, Some(show), |latent, data, monitor| {
            let options = options.watched_by(monitor);
            Ok(either!(latent, |model, wrap| Fitted::new(model.climb(data, &options)?, wrap)))
        })
    }

    /// So many textbook EM steps. As in the peers, the history lacks the last model, which would take another pass.
    fn steps(
        &self,
        data: &Data,
        count: usize,
        frozen: Vec<String>,
        show: &Bound<PyAny>,
    ) -> PyResult<Fitted> {
        self.apply(show.py(), data, Some(show), move |latent, data, monitor| {
            let (task, frozen) = (monitor.task("Fitting"), Frozen::new(frozen));
            let (mut latent, mut history, mut spikes) = (latent.clone(), Vec::new(), Vec::new());
            for done in 0..count {
                task.reach(done, count, "")?;
                let update = &mut Update::new(&frozen);
                history.push(either!(&mut latent, |model| model.step(data, update))?);
                spikes = update.collapsed().to_vec();
            }
            let (model, dead, twins) = (Self(latent.into()), Vec::new(), Vec::new());
            Ok(Fitted {
                model,
                history,
                iterations: count,
                is_out_of_steps: true,
                spikes,
                dead,
                twins,
            })
        })
    }
}

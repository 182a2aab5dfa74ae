//! Keeps a ring buffer filled with a range of sectors. It seeks, pauses and retries as needed, and
//! never waits for the drive.

use core::ops::Range;

use super::controller::{self, Command, Response};
use super::{CdError, Sector};
use crate::clock;

/// A seek costs about as much as reading this many sectors, so a shorter gap is read through.
const SEEK_COST: u32 = 16;
/// How many unwanted sectors pass before the drive is paused. The next request often starts there.
const SECTORS_BEFORE_PAUSE: u8 = 3;
/// How often one sector is tried.
const ATTEMPTS: u8 = 5;

const LINES_PER_SECOND: u32 = 15_700;
/// Long enough for the disc to spin up.
const RESPONSE_TIMEOUT: u32 = 4 * LINES_PER_SECOND;
const RETRY_DELAY: u32 = LINES_PER_SECOND / 25;
/// A drive refuses to read while it examines a new disc. This many retries make ten seconds.
const NOT_READY_RETRIES: u8 = 250;

/// Double speed, with each sector's header, so that a missed sector is noticed.
const MODE: u8 = 0xA0;
/// A status bit. Once set, it stays until the status is read with the lid closed.
const LID_OPEN: u8 = 0x10;
/// A cause of failure.
const NOT_READY: u8 = 0x80;

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    Idle,
    /// Waiting for the drive to accept a command.
    Sent(Command),
    Reading,
    Pausing,
    /// Waiting for [`RETRY_DELAY`] to pass.
    Resting,
}

pub struct Drive {
    /// Sector `n` goes in entry `n` modulo the length.
    ring: *mut [Sector],
    /// The first sector that the reader still wants.
    first: u32,
    /// The first sector that is not in the ring yet.
    next: u32,
    end: u32,
    state: State,
    /// Scanlines since the drive last responded, and the scanline count when that was updated.
    waited: u32,
    polled_at: u16,
    failures: u8,
    refusals: u8,
    unwanted: u8,
    lid_seemed_open: bool,
    header: [u32; 3],
    pub sectors_read: u32,
    error: Option<CdError>,
}

impl Drive {
    /// The ring and the drive itself must be in main RAM.
    pub fn new(ring: &'static mut [Sector]) -> Self {
        controller::reset();
        clock::count_lines();
        Self {
            ring,
            first: 0,
            next: 0,
            end: 0,
            state: State::Idle,
            waited: 0,
            polled_at: 0,
            failures: 0,
            refusals: 0,
            unwanted: 0,
            lid_seemed_open: false,
            header: [0; 3],
            sectors_read: 0,
            error: None,
        }
    }

    /// Asks for these sectors in place of any others. Those that the ring holds already are kept.
    pub fn request(&mut self, sectors: Range<u32>) {
        if !(self.first..=self.next).contains(&sectors.start) {
            (self.next, self.failures, self.refusals) = (sectors.start, 0, 0);
        }
        (self.first, self.end) = (sectors.start, sectors.end);
    }

    /// Handles time-outs, starts the drive if it is needed, and returns the first sector of the
    /// request if that has come. It stays in place until the next request.
    ///
    /// An error ends the request.
    pub fn poll(&mut self) -> Result<Option<*const Sector>, CdError> {
        self.handle_response();
        let now = clock::lines();
        let passed = now.wrapping_sub(core::mem::replace(&mut self.polled_at, now));
        // One long gap between polls says nothing about the drive.
        self.waited += u32::from(passed).min(LINES_PER_SECOND / 4);
        if let Some(error) = self.error.take() {
            (self.first, self.next, self.end) = (0, 0, 0);
            return Err(error);
        }
        match self.state {
            // Each start costs a seek, so wait until there is room for a good run of sectors.
            State::Idle if self.next < self.end && self.held() <= self.capacity() / 2 => {
                self.send(Command::GetStatus);
            }
            State::Idle => self.waited = 0,
            State::Resting if self.waited > RETRY_DELAY => self.state = State::Idle,
            State::Reading if self.waited > RESPONSE_TIMEOUT => self.retry(self.bad_sector()),
            _ if self.waited > RESPONSE_TIMEOUT => self.retry(CdError::NoResponse),
            _ => {}
        }
        Ok((self.held() > 0).then(|| self.slot(self.first).cast_const()))
    }

    pub fn is_idle(&self) -> bool {
        self.state == State::Idle
    }

    /// Acts on the drive's response, if it has one. The interrupt handler calls this.
    pub fn handle_response(&mut self) {
        let Some(response) = controller::receive() else {
            return;
        };
        self.waited = 0;
        match (response, self.state) {
            (Response::SectorReady, _) => self.take_sector(),
            (Response::Accepted { status }, State::Sent(command)) => self.go_on(command, status),
            (Response::Completed, State::Pausing) => self.state = State::Idle,
            (Response::Failed { status, .. }, _) if status & LID_OPEN != 0 => {
                self.fail(CdError::LidOpen);
            }
            (Response::Failed { cause, .. }, State::Sent(Command::Read)) if cause == NOT_READY => {
                (self.state, self.refusals) = (State::Resting, self.refusals + 1);
                if self.refusals == NOT_READY_RETRIES {
                    self.fail(CdError::NotReady);
                }
            }
            (Response::Failed { .. }, _) => self.retry(self.bad_sector()),
            _ => {}
        }
    }

    /// Sends the command that follows one which the drive has accepted.
    fn go_on(&mut self, accepted: Command, status: u8) {
        match accepted {
            Command::GetStatus => {
                let seems_open = status & LID_OPEN != 0;
                let seemed_open = core::mem::replace(&mut self.lid_seemed_open, seems_open);
                match (seemed_open, seems_open) {
                    (true, true) => self.fail(CdError::LidOpen),
                    // It may have been closed since.
                    (false, true) => self.send(Command::GetStatus),
                    (_, false) => self.send(Command::SetMode),
                }
            }
            Command::SetMode => self.send(Command::SetLocation),
            Command::SetLocation => self.send(Command::Read),
            Command::Read => (self.state, self.unwanted) = (State::Reading, 0),
            Command::Pause => self.state = State::Pausing,
        }
    }

    fn take_sector(&mut self) {
        let arrived = controller::open_sector(&mut self.header);
        self.sectors_read = self.sectors_read.wrapping_add(1);
        let has_room = self.next < self.end && self.held() < self.capacity();
        if has_room && arrived == Some(self.next) {
            // SAFETY: the reader looks only at the entries from `first` up to `next`.
            if controller::read(unsafe { &mut (*self.slot(self.next)).0 }) {
                (self.next, self.failures, self.unwanted) = (self.next + 1, 0, 0);
            }
        } else if self.state != State::Reading {
            // It was on its way before the last command.
        } else if !has_room {
            self.unwanted += 1;
            if self.unwanted >= SECTORS_BEFORE_PAUSE {
                self.send(Command::Pause);
            }
        } else if !arrived.is_some_and(|at| at < self.next && self.next - at <= SEEK_COST) {
            self.failures += 1;
            match self.failures > ATTEMPTS {
                true => self.fail(self.bad_sector()),
                false => self.send(Command::SetLocation),
            }
        }
    }

    fn send(&mut self, command: Command) {
        match command {
            Command::SetMode => controller::send(command, &[MODE]),
            Command::SetLocation => controller::send(command, &controller::address(self.next)),
            _ => controller::send(command, &[]),
        }
        (self.state, self.waited) = (State::Sent(command), 0);
    }

    /// Starts again after a rest, or gives up with `error`.
    fn retry(&mut self, error: CdError) {
        (self.state, self.waited, self.failures) = (State::Resting, 0, self.failures + 1);
        if self.failures >= ATTEMPTS {
            self.fail(error);
        }
    }

    fn fail(&mut self, error: CdError) {
        // With no request, nobody has been let down.
        self.error = (self.first < self.end).then_some(error);
        (self.end, self.failures, self.refusals) = (0, 0, 0);
        self.lid_seemed_open = false;
        match (self.state, error) {
            (State::Reading, CdError::BadSector(_)) => self.send(Command::Pause),
            _ => (self.state, self.waited) = (State::Resting, 0),
        }
    }

    fn bad_sector(&self) -> CdError {
        CdError::BadSector(self.next)
    }

    fn held(&self) -> u32 {
        self.next - self.first
    }

    fn capacity(&self) -> u32 {
        self.ring.len() as u32
    }

    fn slot(&self, sector: u32) -> *mut Sector {
        let index = sector.checked_rem(self.capacity()).unwrap_or(0);
        self.ring.cast::<Sector>().wrapping_add(index as usize)
    }
}

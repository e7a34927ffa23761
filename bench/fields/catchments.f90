! Hydrology: calibrates a bucket model by running every parameter set over the same weather.
module bucket
  implicit none
  type parameters
    real(8) :: capacity, drain, melt, split
  end type
contains
  pure real(8) function misfit(p, rain, warmth, gauge)
    type(parameters), intent(in) :: p
    real(8), intent(in) :: rain(:), warmth(:), gauge(:)
    real(8) :: snow, soil, ground, water, spill, flow
    integer :: day
    snow = 0; soil = 0; ground = 0; misfit = 0
    do day = 1, size(rain)
      if (warmth(day) < 0) then
        snow = snow + rain(day)
        water = 0
      else
        water = min(snow, p%melt * warmth(day))
        snow = snow - water
        water = water + rain(day)
      end if
      spill = water * (soil / p%capacity)**2
      soil = max(0d0, min(p%capacity, soil + water - spill - 0.1d0 * max(warmth(day), 0d0) * soil / p%capacity))
      ground = ground + p%split * spill
      flow = (1 - p%split) * spill + p%drain * ground
      ground = ground * (1 - p%drain)
      misfit = misfit + (flow - gauge(day))**2
    end do
  end function
end module
program calibrate
  use bucket
  implicit none
  integer, parameter :: days = 3650, trials = 16000
  real(8) :: rain(days), warmth(days), gauge(days), errors(trials)
  type(parameters) :: sets(trials)
  integer :: i
  do i = 1, days
    rain(i) = max(0, mod(i * 37, 23) - 12)
    warmth(i) = 6 + 12 * sin(i * 0.0172d0) + mod(i, 5)
    gauge(i) = 1 + 0.2d0 * rain(i)
  end do
  do i = 1, trials
    sets(i) = parameters(100 + 10 * mod(i, 20), 0.01d0 * (1 + mod(i / 20, 10)), 1 + 0.5d0 * mod(i / 200, 8), 0.09d0 * (i / 1600))
  end do
  do i = 1, trials
    errors(i) = misfit(sets(i), rain, warmth, gauge)
  end do
  print *, minloc(errors), minval(errors)
end program

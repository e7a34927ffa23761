! Celestial mechanics: asteroids move under the sun and the planets.
module mechanics
  implicit none
  type body
    real(8) :: r(3), v(3), mass
  end type
contains
  function pull(r, planets) result(a)
    real(8), intent(in) :: r(3)
    type(body), intent(in) :: planets(:)
    real(8) :: a(3), d(3)
    integer :: p
    a = -r / sqrt(dot_product(r, r))**3
    do p = 1, size(planets)
      d = planets(p)%r - r
      a = a + planets(p)%mass * d / sqrt(dot_product(d, d) + 1d-6)**3
    end do
  end function
end module
program belt
  use mechanics
  implicit none
  type(body) :: planets(8)
  type(body), allocatable :: rocks(:)
  integer :: i, step
  real(8) :: a
  allocate (rocks(20000))
  do i = 1, size(rocks)
    a = 2 + 1d-4 * i
    rocks(i)%r = [a * cos(1d0 * i), a * sin(1d0 * i), 0.01d0 * mod(i, 9)]
    rocks(i)%v = [-sin(1d0 * i), cos(1d0 * i), 0d0] / sqrt(a)
  end do
  do step = 1, 600
    do i = 1, 8
      a = 0.3d0 * 1.8d0**i
      planets(i)%r = a * [cos(0.01d0 * step / a**1.5d0), sin(0.01d0 * step / a**1.5d0), 0d0]
      planets(i)%mass = 1d-4 * i
    end do
    do i = 1, size(rocks)
      rocks(i)%v = rocks(i)%v + 0.01d0 * pull(rocks(i)%r, planets)
      rocks(i)%r = rocks(i)%r + 0.01d0 * rocks(i)%v
    end do
  end do
  print *, rocks(1)%r, rocks(20000)%r
end program
